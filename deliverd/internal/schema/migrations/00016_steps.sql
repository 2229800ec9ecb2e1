-- +goose Up

-- The turns that had steps.
CREATE TABLE work (
  position   INTEGER PRIMARY KEY AUTOINCREMENT,
  id         TEXT NOT NULL UNIQUE,
  bot_id     TEXT NOT NULL,
  seat_id    TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  ended_at   INTEGER,
  -- When its last step began or ended.
  at         INTEGER NOT NULL,
  -- When a step of it was last saved. Its age counts from here.
  saved_at   INTEGER NOT NULL,
  -- The size of its steps.
  bytes      INTEGER NOT NULL DEFAULT 0,
  summary    BLOB NOT NULL DEFAULT x'' -- WorkSummary
) STRICT;
CREATE INDEX work_by_bot ON work (bot_id, position);
CREATE UNIQUE INDEX work_running ON work (seat_id) WHERE ended_at IS NULL;

CREATE TABLE work_rooms (
  work    INTEGER NOT NULL REFERENCES work ON DELETE CASCADE,
  room_id TEXT NOT NULL,
  PRIMARY KEY (work, room_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX work_by_room ON work_rooms (room_id, work);

CREATE TABLE steps (
  position  INTEGER PRIMARY KEY,
  work      INTEGER NOT NULL REFERENCES work ON DELETE CASCADE,
  launch_id TEXT NOT NULL,
  number    INTEGER NOT NULL,
  -- The CLI's id of the tool call.
  id        TEXT NOT NULL,
  brief     BLOB NOT NULL, -- Step, without its detail
  -- It comes last, so that SQLite reads it only when it is asked for.
  detail    BLOB NOT NULL, -- Step, with nothing else
  UNIQUE (launch_id, number)
) STRICT;
CREATE INDEX steps_by_work ON steps (work, position);
CREATE INDEX steps_by_id ON steps (id);

-- +goose StatementBegin
CREATE TRIGGER forget_work AFTER DELETE ON bots BEGIN
  DELETE FROM work WHERE bot_id = old.id;
END;
-- +goose StatementEnd
