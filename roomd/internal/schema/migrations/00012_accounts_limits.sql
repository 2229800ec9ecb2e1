-- +goose Up

-- What each account has done lately, under the name of the rate that limits it.
CREATE TABLE quota_uses (
  account_id TEXT NOT NULL,
  name       TEXT NOT NULL,
  at         INTEGER NOT NULL,
  amount     INTEGER NOT NULL
) STRICT;
CREATE INDEX quota_uses_by_account ON quota_uses (account_id, name, at, amount);

-- The room is accounts' own business: one has opened it, or it is in a team that one has created.
-- Earlier rooms are not marked, so that none leaves the owner's list at an upgrade.
ALTER TABLE rooms ADD COLUMN is_accounts INTEGER NOT NULL DEFAULT 0;
-- An account has written the name in room.json. An admin may have renamed any stream.
ALTER TABLE rooms ADD COLUMN named_by_account INTEGER NOT NULL DEFAULT 0;
UPDATE rooms SET named_by_account = 1 WHERE id LIKE 'stream-%' AND id != 'stream-personal';
-- The purpose in room.json as an account wrote it.
ALTER TABLE rooms ADD COLUMN account_purpose TEXT NOT NULL DEFAULT '';

-- A name is unique among its creator's teams, so that nobody learns of another's teams, or takes a name from the owner.
CREATE TABLE new_teams (
  id         TEXT PRIMARY KEY,
  name       TEXT NOT NULL COLLATE NOCASE,
  stream_id  TEXT NOT NULL UNIQUE,
  -- An account, or empty for the server's owner.
  creator_id TEXT NOT NULL DEFAULT '',
  UNIQUE (creator_id, name)
) STRICT;
INSERT INTO new_teams (id, name, stream_id) SELECT id, name, stream_id FROM teams;
DROP TABLE teams;
ALTER TABLE new_teams RENAME TO teams;

-- It has one row.
CREATE TABLE team_policy (accounts_create INTEGER NOT NULL) STRICT;
INSERT INTO team_policy VALUES (0);
