-- +goose Up
DROP VIEW items;
DROP VIEW team_seats;
DROP VIEW teammates;

-- A room's profile is in room.json. What bots must not edit is here.
ALTER TABLE rooms RENAME TO old_rooms;
CREATE TABLE rooms (
  id                 TEXT PRIMARY KEY,
  -- owner, guest (an account has opened it) or stream (a team's, for its people).
  kind               TEXT NOT NULL DEFAULT 'owner',
  team_id            TEXT NOT NULL DEFAULT 'personal',
  creator_account_id TEXT NOT NULL DEFAULT '',
  creator_member_id  TEXT NOT NULL DEFAULT '',
  manifest           BLOB, -- Manifest
  wake_auto          INTEGER NOT NULL DEFAULT 0,
  opened_at          INTEGER NOT NULL DEFAULT 0,
  closed_at          INTEGER NOT NULL DEFAULT 0,
  ticked_at          INTEGER NOT NULL DEFAULT 0,
  host_id            TEXT NOT NULL DEFAULT '',
  hosted_at          INTEGER NOT NULL DEFAULT 0,
  host_replies       INTEGER NOT NULL DEFAULT 0,
  deleted_at         INTEGER,
  -- The request that deleted or restored the room, so that its repeat succeeds.
  delete_request     TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX rooms_by_creator ON rooms (creator_account_id);

INSERT INTO rooms SELECT room_id, iif(account_id = '', 'owner', 'guest'), 'personal', account_id, creator_id, manifest,
  wake_auto, opened_at, closed_at, ticked_at, host_id, hosted_at, host_replies, NULL, '' FROM charters;
INSERT OR IGNORE INTO rooms (id) SELECT id FROM old_rooms UNION SELECT room_id FROM team_rooms UNION SELECT stream_id FROM teams;
UPDATE rooms SET (deleted_at, delete_request) = (o.deleted_at, o.delete_request) FROM old_rooms AS o WHERE o.id = rooms.id;
UPDATE rooms SET team_id = t.team_id FROM team_rooms AS t WHERE t.room_id = rooms.id;
UPDATE rooms SET kind = 'stream' WHERE id IN (SELECT stream_id FROM teams);
DROP TABLE old_rooms;
DROP TABLE charters;
DROP TABLE team_rooms;

-- bot or account. The owner is in every room, and has no row.
ALTER TABLE members ADD COLUMN kind TEXT NOT NULL DEFAULT 'account';
-- The room's team gives the membership.
ALTER TABLE members ADD COLUMN by_team INTEGER NOT NULL DEFAULT 0;
UPDATE members SET kind = 'bot', role = 'bot' WHERE account_id = '';
UPDATE members SET by_team = 1 WHERE id = 'm_' || account_id;
DROP INDEX active_guests;
CREATE INDEX active_members ON members (room_id, kind, seen_at) WHERE state = 'active';

ALTER TABLE requests ADD COLUMN is_proposal INTEGER NOT NULL DEFAULT 0;
UPDATE requests SET is_proposal = expires_at - at > 24 * 3600 * 1000;

-- A revoked account stays, since the logs name it.
ALTER TABLE accounts RENAME TO old_accounts;
CREATE TABLE accounts (
  id             TEXT PRIMARY KEY,
  label          TEXT NOT NULL COLLATE NOCASE,
  created_at     INTEGER NOT NULL,
  used_at        INTEGER NOT NULL DEFAULT 0,
  revoke_request TEXT NOT NULL DEFAULT ''
) STRICT;
-- The secrets with which an account proves itself.
CREATE TABLE credentials (
  hash       BLOB PRIMARY KEY,
  account_id TEXT NOT NULL,
  kind       TEXT NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX credentials_by_account ON credentials (account_id);
INSERT INTO accounts SELECT id, label, created_at, used_at, revoke_request FROM old_accounts;
INSERT INTO credentials SELECT key_hash, id, 'key', created_at FROM old_accounts WHERE revoke_request = '';
DROP TABLE old_accounts;
CREATE UNIQUE INDEX live_labels ON accounts (label) WHERE revoke_request = '';

CREATE VIEW teammates AS
  SELECT team_id, account_id, label, role FROM team_accounts JOIN accounts ON accounts.id = account_id WHERE revoke_request = '';
-- A team gives each teammate a membership of each of its rooms, unless a ban keeps it out.
CREATE VIEW team_memberships AS
  SELECT rooms.id AS room_id, account_id, label FROM rooms JOIN teammates USING (team_id)
  WHERE NOT EXISTS (SELECT 1 FROM bans WHERE bans.account_id = teammates.account_id
    AND (bans.room_id = rooms.id OR (bans.room_id = '' AND by_id = '')));

-- A room as it was when posts were made. They share a row until the room changes.
CREATE TABLE room_snapshots (
  room_id  TEXT NOT NULL,
  digest   BLOB NOT NULL,
  snapshot BLOB NOT NULL, -- RoomSnapshot
  PRIMARY KEY (room_id, digest)
) STRICT;
CREATE TABLE posts (
  room_id  TEXT NOT NULL,
  cursor   INTEGER NOT NULL,
  digest   BLOB NOT NULL,
  unrouted INTEGER NOT NULL,
  routing  BLOB NOT NULL, -- Routing
  PRIMARY KEY (room_id, cursor)
) STRICT, WITHOUT ROWID;
CREATE INDEX posts_unrouted ON posts (room_id, cursor) WHERE unrouted;
-- Where a post stands with one member.
CREATE TABLE post_deliveries (
  room_id  TEXT NOT NULL,
  cursor   INTEGER NOT NULL,
  position INTEGER NOT NULL,
  delivery BLOB NOT NULL, -- MemberDelivery
  PRIMARY KEY (room_id, cursor, position)
) STRICT, WITHOUT ROWID;
