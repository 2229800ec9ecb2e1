-- +goose Up

-- The clients that have registered themselves. One that has a metadata document needs no row.
CREATE TABLE oauth_clients (
  id            TEXT PRIMARY KEY,
  name          TEXT NOT NULL,
  -- With spaces between them.
  redirect_uris TEXT NOT NULL,
  -- When it registered, or last took a token.
  used_at       INTEGER NOT NULL
) STRICT;
CREATE INDEX oauth_clients_by_use ON oauth_clients (used_at);

-- One consent, and the family of tokens that comes of it. Secrets are stored as their SHA-256.
CREATE TABLE oauth_connections (
  id            TEXT PRIMARY KEY,
  account_id    TEXT NOT NULL,
  client_id     TEXT NOT NULL,
  client_name   TEXT NOT NULL,
  redirect_uri  TEXT NOT NULL,
  -- A path of the public door, such as /mcp.
  resource      TEXT NOT NULL,
  challenge     TEXT NOT NULL,
  code_hash     BLOB NOT NULL UNIQUE,
  -- The part that all its refresh tokens share. It is NULL until the code is spent. From then on the connection is one
  -- of the account's credentials, and ends with that.
  family_hash   BLOB UNIQUE REFERENCES credentials (hash) ON DELETE CASCADE,
  -- The one code or refresh token that can be spent now, until expires_at.
  next_hash     BLOB NOT NULL,
  expires_at    INTEGER NOT NULL,
  -- The one that was spent last, and by which request.
  spent_hash    BLOB,
  spent_request TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX oauth_connections_by_account ON oauth_connections (account_id);
CREATE INDEX oauth_connections_by_client ON oauth_connections (client_id);

CREATE TABLE oauth_access_tokens (
  hash          BLOB PRIMARY KEY,
  connection_id TEXT NOT NULL REFERENCES oauth_connections ON DELETE CASCADE,
  expires_at    INTEGER NOT NULL
) STRICT;
CREATE INDEX oauth_access_tokens_by_connection ON oauth_access_tokens (connection_id);
