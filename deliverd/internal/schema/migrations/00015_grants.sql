-- +goose Up

-- The secrets that the owner has submitted. Those of v0.1 are added from their files, as deliverd starts.
CREATE TABLE secrets (
  position INTEGER PRIMARY KEY,
  id       TEXT NOT NULL UNIQUE,
  tool_id  TEXT NOT NULL,
  label    TEXT NOT NULL,
  asked_by TEXT NOT NULL -- empty once that bot has been deleted for good
) STRICT;

CREATE TABLE secret_readers (
  bot_id    TEXT NOT NULL,
  secret_id TEXT NOT NULL REFERENCES secrets (id) ON DELETE CASCADE,
  PRIMARY KEY (bot_id, secret_id)
) STRICT;

-- The bot may read the other one's chat.
CREATE TABLE chat_readers (
  bot_id   TEXT NOT NULL,
  other_id TEXT NOT NULL,
  PRIMARY KEY (bot_id, other_id)
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER forget_chat_readers AFTER DELETE ON bots BEGIN
  DELETE FROM chat_readers WHERE bot_id = old.id OR other_id = old.id;
END;
-- +goose StatementEnd
