-- The index of one folder. All of it can be made again from the files.

-- +goose Up

CREATE TABLE files (
  -- The weight times 2^32, plus a count. So the heaviest matches are those with the highest rowids.
  place  INTEGER PRIMARY KEY,
  id     TEXT NOT NULL UNIQUE,
  -- Changes when the file does.
  stamp  TEXT NOT NULL,
  -- False for a file that is retired or broken.
  listed INTEGER NOT NULL,
  broken INTEGER NOT NULL,
  at     INTEGER NOT NULL, -- Unix milliseconds
  digest BLOB NOT NULL
) STRICT;
CREATE INDEX files_by_time ON files (at) WHERE listed;
CREATE INDEX files_by_digest ON files (digest) WHERE listed;

-- Its rowid is the place of a listed file.
CREATE VIRTUAL TABLE words USING fts5(title, body, label, content='', contentless_delete=1, tokenize='ascii', prefix='1');
