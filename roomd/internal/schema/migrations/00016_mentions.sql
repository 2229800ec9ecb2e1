-- +goose Up
-- The id of the newest post that mentions the membership.
ALTER TABLE members ADD COLUMN mention_id TEXT NOT NULL DEFAULT '';
