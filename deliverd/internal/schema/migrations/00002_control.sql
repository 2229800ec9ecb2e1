-- +goose Up

-- One row.
CREATE TABLE control (
  paused      INTEGER NOT NULL,
  chain_limit INTEGER NOT NULL,
  max_working INTEGER NOT NULL
) STRICT;
INSERT INTO control VALUES (0, 30, 0);

-- The chains that the owner has let go on.
CREATE TABLE continued_chains (
  chain_id TEXT PRIMARY KEY,
  -- How many of its messages no longer count.
  passed   INTEGER NOT NULL
) STRICT;
CREATE INDEX deliveries_by_chain ON deliveries (chain_id, position);

CREATE TABLE allowances (
  bot_id      TEXT PRIMARY KEY,
  daily_turns INTEGER NOT NULL
) STRICT;
CREATE INDEX turns_by_time ON turns (ended_at);

CREATE TABLE subscriptions (
  harness      TEXT PRIMARY KEY,
  subscription BLOB NOT NULL -- Subscription
) STRICT;
