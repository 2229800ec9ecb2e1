-- Migration 7, in events.go, has made each event's body an Event.

-- +goose Up
DROP INDEX events_unrouted;
ALTER TABLE events DROP COLUMN unrouted;
ALTER TABLE events DROP COLUMN for_guests;
ALTER TABLE events DROP COLUMN at;

-- The events that a room's timeline shows, each with all its parts.
CREATE VIEW items AS
  SELECT room_id, id, cursor AS sequence, type, body, unrouted, routing, snapshot,
    (SELECT group_concat(hex(delivery), ' ' ORDER BY position) FROM post_deliveries AS d
      WHERE d.room_id = events.room_id AND d.cursor = events.cursor) AS deliveries
  FROM events LEFT JOIN posts USING (room_id, cursor) LEFT JOIN room_snapshots USING (room_id, digest)
  WHERE +type IN ('post', 'card');
