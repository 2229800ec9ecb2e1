-- +goose Up

-- Who let the account in: an account, open for a sign-up without an invitation, or empty for the owner.
ALTER TABLE accounts ADD COLUMN invited_by TEXT NOT NULL DEFAULT '';

-- Each lets one person into a room.
CREATE TABLE room_invitations (
  id           TEXT PRIMARY KEY,
  room_id      TEXT NOT NULL,
  role         TEXT NOT NULL,
  history      INTEGER NOT NULL,
  -- It is kept as it is, since its maker can read it again.
  code         TEXT NOT NULL UNIQUE,
  -- The account and the membership that made it. Both are empty for the owner.
  by_id        TEXT NOT NULL,
  by_member_id TEXT NOT NULL,
  -- The account that accepted it, or empty.
  used_by      TEXT NOT NULL DEFAULT '',
  expires_at   INTEGER NOT NULL
) STRICT;
CREATE INDEX room_invitations_by_room ON room_invitations (room_id);

-- It has one row, which says who can make an account: invited, providers or anyone.
CREATE TABLE sign_up_policy (who TEXT NOT NULL) STRICT;
INSERT INTO sign_up_policy VALUES ('invited');

-- The outside services that people can sign in with.
CREATE TABLE providers (
  id            TEXT PRIMARY KEY,
  -- github or oidc.
  kind          TEXT NOT NULL,
  name          TEXT NOT NULL,
  issuer        TEXT NOT NULL,
  client_id     TEXT NOT NULL,
  client_secret TEXT NOT NULL
) STRICT;

-- Who somebody is at a provider. The issuer is in the key, so that no other provider can speak for the same subject.
CREATE TABLE identities (
  issuer     TEXT NOT NULL,
  subject    TEXT NOT NULL,
  id         TEXT NOT NULL UNIQUE,
  name       TEXT NOT NULL,
  -- It is empty while a newcomer, who holds the proof, picks a name.
  account_id TEXT NOT NULL,
  proof_hash BLOB,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (issuer, subject)
) STRICT;
CREATE INDEX identities_by_account ON identities (account_id);
