-- Times are Unix milliseconds. A BLOB is the proto message that its comment names.
-- An enum is stored by its name on the wire, and '' stands for none.

-- +goose Up

-- What must not be in bot.json, which the bot itself can write.
CREATE TABLE bots (
  id             TEXT PRIMARY KEY,
  permissions    TEXT NOT NULL,
  assignment     TEXT NOT NULL DEFAULT '',
  deleted_at     INTEGER,
  -- The request that deleted the bot, so that its repeat succeeds.
  delete_request TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE items (
  sequence  INTEGER PRIMARY KEY AUTOINCREMENT,
  bot_id    TEXT NOT NULL,
  id        TEXT NOT NULL,
  -- An answer or a card: what makes a conversation unread.
  for_owner INTEGER NOT NULL,
  item      BLOB NOT NULL, -- Item
  UNIQUE (id, bot_id)
) STRICT;
CREATE INDEX items_by_bot ON items (bot_id, sequence);
CREATE INDEX items_for_owner ON items (bot_id, sequence) WHERE for_owner;

CREATE TABLE seats (
  id              TEXT PRIMARY KEY,
  bot_id          TEXT NOT NULL,
  -- The conversation, which outlasts a launch.
  harness         TEXT NOT NULL DEFAULT '',
  conversation_id TEXT NOT NULL DEFAULT '',
  -- A digest of each section of the instructions, as the conversation last heard it.
  told            TEXT NOT NULL DEFAULT '',
  -- That of the last delivery that it was given, which its own messages continue.
  chain_id        TEXT NOT NULL DEFAULT '',
  -- That of the owner's last message to it.
  owner_chain_id  TEXT NOT NULL DEFAULT '',
  -- The newest item of any timeline when its last turn ended.
  items_through   INTEGER NOT NULL DEFAULT 0,
  restart_wanted  INTEGER NOT NULL DEFAULT 0,
  -- The launch. Its id is saved before it begins, and is '' while no CLI runs.
  launch_id       TEXT NOT NULL DEFAULT '',
  online          INTEGER NOT NULL DEFAULT 0,
  driver          TEXT NOT NULL DEFAULT '',
  model           TEXT NOT NULL DEFAULT '',
  effort          TEXT NOT NULL DEFAULT '',
  permissions     TEXT NOT NULL DEFAULT '',
  -- The launch began before the CLI's login changed.
  outdated        INTEGER NOT NULL DEFAULT 0,
  -- The last event of the launch that was saved.
  event_sequence  INTEGER NOT NULL DEFAULT 0,
  -- When the turn under way began.
  turn_started_at INTEGER
) STRICT;

CREATE TABLE deliveries (
  position       INTEGER PRIMARY KEY,
  id             TEXT NOT NULL UNIQUE,
  bot_id         TEXT NOT NULL,
  seat_id        TEXT NOT NULL,
  chain_id       TEXT NOT NULL,
  cause          TEXT NOT NULL,
  message_id     TEXT NOT NULL,
  room_id        TEXT NOT NULL,
  sender_id      TEXT NOT NULL,
  envelope       BLOB, -- Envelope, until the delivery ends
  state          TEXT NOT NULL,
  reason_code    TEXT NOT NULL DEFAULT '',
  reason_message TEXT NOT NULL DEFAULT '',
  -- Saved before the CLI is given the text. From then on, no other launch may get it.
  launch_id      TEXT NOT NULL DEFAULT '',
  -- Saved once the CLI has the text.
  acceptance     TEXT NOT NULL DEFAULT '',
  -- The bot has answered by tool, in place of its turn's last words.
  answered       INTEGER NOT NULL DEFAULT 0,
  turn_id        TEXT NOT NULL DEFAULT '',
  created_at     INTEGER NOT NULL,
  ended_at       INTEGER
) STRICT;
CREATE INDEX deliveries_open ON deliveries (seat_id, position) WHERE ended_at IS NULL;

-- Text that rides a bot's next delivery.
CREATE TABLE contexts (
  position    INTEGER PRIMARY KEY,
  id          TEXT NOT NULL UNIQUE,
  bot_id      TEXT NOT NULL,
  -- Set for a post that the bot has missed.
  room_id     TEXT NOT NULL,
  message_id  TEXT NOT NULL,
  envelope    BLOB, -- Envelope, until its delivery ends
  delivery_id TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX contexts_open ON contexts (bot_id, delivery_id) WHERE envelope IS NOT NULL;

-- Finished turns.
CREATE TABLE turns (
  id                  TEXT PRIMARY KEY,
  bot_id              TEXT NOT NULL,
  seat_id             TEXT NOT NULL,
  harness             TEXT NOT NULL,
  conversation_id     TEXT NOT NULL,
  -- That of its first delivery, or '' when the CLI began it.
  cause               TEXT NOT NULL,
  started_at          INTEGER NOT NULL,
  ended_at            INTEGER NOT NULL,
  failure_code        TEXT NOT NULL,
  input_tokens        INTEGER NOT NULL,
  cached_input_tokens INTEGER NOT NULL,
  output_tokens       INTEGER NOT NULL,
  cost_usd            REAL NOT NULL
) STRICT;
CREATE INDEX turns_by_conversation ON turns (seat_id, conversation_id);

CREATE TABLE cards (
  position       INTEGER PRIMARY KEY,
  id             TEXT NOT NULL UNIQUE,
  bot_id         TEXT NOT NULL,
  -- Set for a card that is withdrawn when this seat's turn ends.
  seat_id        TEXT NOT NULL,
  open           INTEGER NOT NULL,
  -- The request that answered the card, so that its repeat succeeds.
  answer_request TEXT NOT NULL DEFAULT '',
  card           BLOB NOT NULL -- Card
) STRICT;
CREATE INDEX cards_open ON cards (bot_id) WHERE open;

-- What a CLI has asked and has not yet been told the answer to.
CREATE TABLE permission_requests (
  card_id       TEXT PRIMARY KEY,
  seat_id       TEXT NOT NULL,
  permission_id TEXT NOT NULL
) STRICT;

-- A notice stays until its trouble is over, so that the owner is told once.
CREATE TABLE notices (
  position  INTEGER PRIMARY KEY,
  id        TEXT NOT NULL UNIQUE,
  topic     TEXT NOT NULL UNIQUE,
  dismissed INTEGER NOT NULL DEFAULT 0,
  notice    BLOB NOT NULL -- Notice
) STRICT;
