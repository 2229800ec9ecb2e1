-- +goose Up

-- The owner lets the bot replace the user rules.
ALTER TABLE bots ADD COLUMN edits_user_rules INTEGER NOT NULL DEFAULT 0;

-- Set for a card that shows in a room, and not in its bot's chat.
ALTER TABLE cards ADD COLUMN room_id TEXT NOT NULL DEFAULT '';

-- The request has no card, because the bot had been allowed everything by then.
ALTER TABLE permission_requests ADD COLUMN waived INTEGER NOT NULL DEFAULT 0;

-- The version of a bot's env.sh or setup.sh that was last put before the owner.
CREATE TABLE scripts (
  bot_id  TEXT NOT NULL,
  name    TEXT NOT NULL,
  sha256  BLOB NOT NULL,
  card_id TEXT NOT NULL,
  PRIMARY KEY (bot_id, name)
) STRICT;

-- Changes of a setting that wait for their card, or to be passed on after it.
CREATE TABLE held_changes (
  card_id TEXT PRIMARY KEY,
  bot_id  TEXT NOT NULL,
  change  BLOB NOT NULL -- UpdateSettingRequest
) STRICT;
