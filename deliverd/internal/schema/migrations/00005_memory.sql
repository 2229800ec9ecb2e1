-- Memories are files. Only the sorting of turns is kept here, and it goes when their items do.

-- +goose Up

CREATE TABLE memory_candidates (
  -- The turn's answer.
  sequence  INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
  bot_id    TEXT NOT NULL,
  -- The request that organized or dismissed it, so that its repeat succeeds.
  closed_by TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX memory_candidates_open ON memory_candidates (bot_id, sequence) WHERE closed_by = '';

-- How far each timeline has been read for candidates.
CREATE TABLE memory_cursors (
  bot_id   TEXT PRIMARY KEY,
  sequence INTEGER NOT NULL REFERENCES items ON DELETE CASCADE
) STRICT;
