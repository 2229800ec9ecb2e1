-- The words of one daemon's messages. All of it can be made again from that daemon's database.

-- +goose Up

-- One row: the last message that was indexed.
CREATE TABLE progress (
  position   INTEGER NOT NULL,
  message_id TEXT NOT NULL
) STRICT;
INSERT INTO progress VALUES (0, '');

CREATE TABLE conversations (id TEXT PRIMARY KEY) STRICT;

-- A row has the message's place as its rowid, and its conversation's tag among its terms.
-- FTS5 reads every match of a prefix that has no index before it gives the first. The common words are
-- the short ones, so those lengths have one.
CREATE VIRTUAL TABLE words USING fts5(terms, content='', contentless_delete=1, tokenize="ascii tokenchars '-'", prefix='1 3 4');
