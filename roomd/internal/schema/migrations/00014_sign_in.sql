-- +goose Up

-- The id names a credential in lists and in the calls that are made with it. It is no secret.
ALTER TABLE credentials ADD COLUMN id TEXT NOT NULL DEFAULT '';
ALTER TABLE credentials ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE credentials ADD COLUMN used_at INTEGER NOT NULL DEFAULT 0;
UPDATE credentials SET id = 'c_' || lower(hex(randomblob(12))), used_at = (SELECT used_at FROM accounts WHERE id = account_id);
CREATE INDEX credentials_by_id ON credentials (id);

-- The links that sign one more browser in to an account. An account has at most one from each maker.
CREATE TABLE sign_in_links (
  hash       BLOB PRIMARY KEY,
  account_id TEXT NOT NULL,
  -- The device that made it, or empty for the owner.
  by_id      TEXT NOT NULL,
  -- The device that it has signed in, or empty.
  used_by    TEXT NOT NULL DEFAULT '',
  expires_at INTEGER NOT NULL,
  UNIQUE (account_id, by_id)
) STRICT;
