-- +goose Up
-- These tables are of one pairing with Telegram, and are emptied when it ends. A chat is "bots/ID" or "rooms/ID".

-- The next update to ask for, the position in each daemon's change log, and the chat that the owner has chosen.
CREATE TABLE telegram_progress (
	name  TEXT PRIMARY KEY,
	value ANY NOT NULL
) STRICT;

-- What the owner has written in Telegram, until its bot or room has it. The chat is empty until one is chosen.
CREATE TABLE telegram_inbox (
	message_id INTEGER PRIMARY KEY,
	chat       TEXT NOT NULL,
	-- The album whose further parts may still join it.
	album      TEXT NOT NULL,
	draft      TEXT NOT NULL
) STRICT;

-- What the newest messages in Telegram stand for. A row has only ids. It outlasts its bot or room, so that a reply
-- to it is refused, and does not go to another.
CREATE TABLE telegram_messages (
	position   INTEGER PRIMARY KEY,
	message_id INTEGER NOT NULL UNIQUE,
	-- Nothing is sent twice under one key.
	key        TEXT NOT NULL UNIQUE,
	chat       TEXT NOT NULL,
	item_id    TEXT NOT NULL,
	card_id    TEXT NOT NULL
) STRICT;
