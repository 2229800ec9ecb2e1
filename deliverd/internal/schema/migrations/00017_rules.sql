-- +goose Up

-- What a bot that has to ask may do without a card. One of prefix, edits and tool is set.
CREATE TABLE rules (
  position INTEGER PRIMARY KEY,
  id       TEXT NOT NULL UNIQUE,
  bot_id   TEXT NOT NULL,
  prefix   TEXT NOT NULL,
  edits    TEXT NOT NULL,
  tool     TEXT NOT NULL
) STRICT;
CREATE INDEX rules_of_bot ON rules (bot_id);

-- The CLI's id of the tool call that a card is about, until the call's result has been noted on it.
ALTER TABLE cards ADD COLUMN awaited_call_id TEXT NOT NULL DEFAULT '';
CREATE INDEX cards_awaiting ON cards (awaited_call_id) WHERE awaited_call_id != '';

-- +goose StatementBegin
CREATE TRIGGER forget_rules AFTER DELETE ON bots BEGIN
  DELETE FROM rules WHERE bot_id = old.id;
END;
-- +goose StatementEnd
