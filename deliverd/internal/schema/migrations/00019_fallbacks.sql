-- +goose Up

-- A Bot with only its fallbacks. They are not in bot.json, since a bot could choose a CLI that does not ask.
ALTER TABLE bots ADD COLUMN fallbacks BLOB;

ALTER TABLE seats ADD COLUMN detour BLOB; -- Detour
-- Set while a conversation that was parked has not been told of the timeline's items after this one.
ALTER TABLE seats ADD COLUMN catch_up_after INTEGER;

-- The id under which a CLI gets a delivery that was cut off. Empty where that is the delivery's own.
ALTER TABLE deliveries ADD COLUMN input_id TEXT NOT NULL DEFAULT '';

-- How full the conversation was at the end of the turn. NULL where the CLI did not say.
ALTER TABLE turns ADD COLUMN context_tokens INTEGER;
ALTER TABLE turns ADD COLUMN context_limit INTEGER;
