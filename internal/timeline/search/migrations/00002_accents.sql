-- Words are now indexed without their accents, so the index begins again.

-- +goose Up
INSERT INTO words (words) VALUES ('delete-all');
DELETE FROM conversations;
UPDATE progress SET position = 0, message_id = '';
