-- Times are Unix milliseconds. A BLOB is the proto message that its comment names.

-- +goose Up

-- Rooms that are, or have been, in the trash. The rest of a room's profile is in room.json.
CREATE TABLE rooms (
  id             TEXT PRIMARY KEY,
  deleted_at     INTEGER,
  -- The request that deleted or restored the room, so that its repeat succeeds.
  delete_request TEXT NOT NULL
) STRICT;

-- A room is one ordered log of typed events.
CREATE TABLE events (
  room_id   TEXT NOT NULL,
  -- Counts from 1 in each room.
  cursor    INTEGER NOT NULL,
  id        TEXT NOT NULL UNIQUE,
  type      TEXT NOT NULL,
  sender_id TEXT NOT NULL,
  at        INTEGER NOT NULL,
  -- A post whose responders are still to be chosen.
  unrouted  INTEGER NOT NULL,
  -- A card that still waits for the owner.
  open_card INTEGER NOT NULL DEFAULT 0,
  body      BLOB NOT NULL, -- Item for a post or a card; Membership for member_joined and member_left
  PRIMARY KEY (room_id, cursor)
) STRICT;
CREATE INDEX events_unrouted ON events (room_id, cursor) WHERE unrouted;
CREATE INDEX open_cards ON events (room_id) WHERE open_card;
CREATE INDEX posts_by_sender ON events (room_id, sender_id, cursor) WHERE type = 'post';
CREATE INDEX posts_for_owner ON events (room_id, cursor) WHERE type = 'post' AND sender_id NOT IN ('user', 'scheduler');

-- The events that a room's timeline shows.
CREATE VIEW items AS SELECT room_id, id, cursor AS sequence, body AS item FROM events WHERE type IN ('post', 'card');

-- Who is in a room, as its log last told.
CREATE TABLE members (
  room_id TEXT NOT NULL,
  id      TEXT NOT NULL,
  role    TEXT NOT NULL,
  PRIMARY KEY (room_id, id)
) STRICT;

-- The outbox: one post on its way to one member.
CREATE TABLE parcels (
  position   INTEGER PRIMARY KEY,
  -- Also that of the delivery.
  id         TEXT NOT NULL UNIQUE,
  room_id    TEXT NOT NULL,
  post_id    TEXT NOT NULL,
  bot_id     TEXT NOT NULL,
  -- answer, listen or catch-up.
  duty       TEXT NOT NULL,
  -- deliverd has answered, with an acceptance or a refusal.
  handed     INTEGER NOT NULL DEFAULT 0,
  acceptance TEXT NOT NULL DEFAULT '',
  refusal    BLOB, -- Fault
  -- The member's turn is still to end.
  open       INTEGER NOT NULL,
  -- It has not begun either: deliverd holds the delivery back.
  queued     INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX parcels_by_post ON parcels (post_id, bot_id);
CREATE INDEX parcels_waiting ON parcels (room_id, bot_id) WHERE NOT handed;
CREATE INDEX parcels_open ON parcels (room_id) WHERE open;
