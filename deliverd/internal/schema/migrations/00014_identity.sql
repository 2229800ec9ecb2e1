-- +goose Up

-- The SHA-256 of the token with which a seat's launch proves itself.
ALTER TABLE seats ADD COLUMN token_hash BLOB;
-- A CLI that outlived the last version has no token, so it is started again.
UPDATE seats SET outdated = 1 WHERE state != 'closed';

CREATE TABLE access_changes (
    position INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    change   BLOB NOT NULL -- bellteam.v1.AccessChange
) STRICT;
