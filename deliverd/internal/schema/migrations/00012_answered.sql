-- +goose Up

-- The deliveries that began a successful turn. A launch looks for the newest in its CLI's session file.
CREATE INDEX deliveries_answered ON deliveries (seat_id, position) WHERE state = 'delivered' AND acceptance = 'running';
