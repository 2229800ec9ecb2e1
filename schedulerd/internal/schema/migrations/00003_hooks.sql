-- +goose Up

CREATE TABLE hooks (
  position   INTEGER PRIMARY KEY,
  id         TEXT NOT NULL UNIQUE,
  holder     TEXT NOT NULL,
  settings   BLOB NOT NULL, -- HookSettings
  -- The secret part of the URL. It is looked up by its SHA-256, so that the time taken tells nothing of it.
  token      TEXT NOT NULL,
  token_hash BLOB NOT NULL UNIQUE,
  -- The request that last replaced the secret, so that its repeat does not do so again.
  renewed_by TEXT NOT NULL,
  -- Since when its bot or room has been missing.
  gone_at    INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX hooks_by_holder ON hooks (holder);

CREATE TABLE hook_events (
  position   INTEGER PRIMARY KEY,
  id         TEXT NOT NULL UNIQUE,
  hook_id    TEXT NOT NULL,
  at         INTEGER NOT NULL,
  -- It was meant for the bot. The others have a history of their own, so that noise does not crowd these out.
  taken      INTEGER NOT NULL,
  status     TEXT NOT NULL,
  reason     BLOB, -- Fault
  type       TEXT NOT NULL,
  size       INTEGER NOT NULL,
  test       INTEGER NOT NULL,
  turn_id    TEXT NOT NULL DEFAULT '',
  message_id TEXT NOT NULL DEFAULT '',
  -- The body as text: whole while the event waits, and then only its beginning.
  text       TEXT NOT NULL
) STRICT;
CREATE INDEX hook_events_by_hook ON hook_events (hook_id, position);
CREATE INDEX hook_events_ended ON hook_events (hook_id, taken, position) WHERE status != 'waiting';
CREATE INDEX hook_events_waiting ON hook_events (hook_id, turn_id, position, size, test) WHERE status = 'waiting';

-- The senders' own ids of the events that were taken, hashed. number counts them for each hook.
CREATE TABLE hook_receipts (
  hook_id  TEXT NOT NULL,
  number   INTEGER NOT NULL,
  delivery BLOB NOT NULL,
  event_id TEXT NOT NULL,
  PRIMARY KEY (hook_id, number),
  UNIQUE (hook_id, delivery)
) STRICT, WITHOUT ROWID;

-- A turn is one message to the bot or room, with all the events that waited for it.
CREATE TABLE hook_turns (
  position   INTEGER PRIMARY KEY,
  id         TEXT NOT NULL UNIQUE,
  hook_id    TEXT NOT NULL,
  holder     TEXT NOT NULL,
  at         INTEGER NOT NULL,
  -- Until it ends: what the hook said as it began.
  settings   BLOB, -- HookSettings
  -- It is to be withdrawn if it has to wait.
  called_off INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX hook_turns_by_hook ON hook_turns (hook_id, position);

-- The requests that have deleted hooks, so that a repeat succeeds too.
CREATE TABLE hook_deletions (
  request TEXT PRIMARY KEY,
  at      INTEGER NOT NULL
) STRICT;
