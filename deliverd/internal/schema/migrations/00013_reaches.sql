-- +goose Up

-- What the owner lets a bot reach. A bot with no row is confined, and has been given nothing.
CREATE TABLE reaches (
  bot_id TEXT PRIMARY KEY,
  access BLOB NOT NULL -- BotAccess
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER forget_reach AFTER DELETE ON bots BEGIN
  DELETE FROM reaches WHERE bot_id = old.id;
END;
-- +goose StatementEnd
