-- +goose Up

-- The MCP servers that the owner has given each bot.
CREATE TABLE mcp_servers (
  bot_id     TEXT NOT NULL,
  name       TEXT NOT NULL,
  definition BLOB NOT NULL, -- McpDefinition
  offer      BLOB NOT NULL, -- McpOffer, empty until it has been connected
  problem    TEXT NOT NULL,
  PRIMARY KEY (bot_id, name)
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER forget_mcp_servers AFTER DELETE ON bots BEGIN
  DELETE FROM mcp_servers WHERE bot_id = old.id;
END;
-- +goose StatementEnd
