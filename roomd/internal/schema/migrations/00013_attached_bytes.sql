-- +goose Up
-- The size of the images and files that accounts have posted in the room.
ALTER TABLE rooms ADD COLUMN attached_bytes INTEGER NOT NULL DEFAULT 0;
