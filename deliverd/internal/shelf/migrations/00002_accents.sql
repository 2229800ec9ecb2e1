-- Words are now indexed without their accents. No file has this stamp, so the next scan reads each again.

-- +goose Up
UPDATE files SET stamp = 'outdated';
