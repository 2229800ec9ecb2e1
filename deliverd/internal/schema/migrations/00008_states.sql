-- +goose Up

-- closed, launching, idle or working. delivery/state.go has the moves between them.
ALTER TABLE seats ADD COLUMN state TEXT NOT NULL DEFAULT 'closed';
UPDATE seats SET state = CASE
  WHEN launch_id = '' THEN 'closed'
  WHEN NOT online THEN 'launching'
  WHEN turn_started_at IS NULL THEN 'idle'
  ELSE 'working' END;
ALTER TABLE seats DROP COLUMN online;

-- The Key of the hold that a queued delivery waits for. v0.1 named a usage limit's CLI only in its sentence.
ALTER TABLE deliveries ADD COLUMN hold_key TEXT NOT NULL DEFAULT '';
UPDATE deliveries SET hold_key = CASE reason_code
  WHEN 'PAUSED' THEN 'pause'
  WHEN 'USAGE_LIMIT' THEN 'usage-limit/' || substr(reason_message, 5, instr(reason_message, ' CLI ') - 5)
  ELSE '' END
WHERE ended_at IS NULL;

-- What goes when a bot leaves the trash for good. Its turns stay, as a record of usage.
-- +goose StatementBegin
CREATE TRIGGER forget_bot AFTER DELETE ON bots BEGIN
  DELETE FROM items WHERE bot_id = old.id;
  DELETE FROM seats WHERE bot_id = old.id;
  DELETE FROM seat_rooms WHERE bot_id = old.id;
  DELETE FROM deliveries WHERE bot_id = old.id;
  DELETE FROM contexts WHERE bot_id = old.id;
  DELETE FROM cards WHERE bot_id = old.id;
  DELETE FROM scripts WHERE bot_id = old.id;
  DELETE FROM held_changes WHERE bot_id = old.id;
  DELETE FROM allowances WHERE bot_id = old.id;
  DELETE FROM edits WHERE bot_id = old.id;
  DELETE FROM remotes WHERE bot_id = old.id;
  DELETE FROM held_files WHERE bot_id = old.id;
END;
-- +goose StatementEnd
