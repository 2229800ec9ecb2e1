-- Times are Unix milliseconds, and 0 stands for none. A BLOB is the proto message that its comment names.
-- A holder is bots/ID or rooms/ID.

-- +goose Up

-- Where each schedule stands. Its definition is in schedule.json. planner.state explains the columns.
CREATE TABLE states (
  holder     TEXT NOT NULL,
  id         TEXT NOT NULL,
  plan       TEXT NOT NULL,
  due        INTEGER NOT NULL,
  stated     INTEGER NOT NULL,
  accounted  INTEGER NOT NULL,
  last_run   INTEGER NOT NULL,
  failures   INTEGER NOT NULL,
  approved   TEXT NOT NULL,
  gone_at    INTEGER NOT NULL,
  removed_by TEXT NOT NULL,
  PRIMARY KEY (holder, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
  position    INTEGER PRIMARY KEY,
  -- It follows from the schedule and the due time, so no due time can be stored twice.
  id          TEXT NOT NULL UNIQUE,
  holder      TEXT NOT NULL,
  schedule_id TEXT NOT NULL,
  run         BLOB NOT NULL, -- ScheduleRun
  -- While it runs: what it does, whatever has been edited since, and whether the owner knows the command.
  running     BLOB, -- Schedule
  approved    INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX runs_by_schedule ON runs (holder, schedule_id, position);
CREATE INDEX runs_running ON runs (position) WHERE running IS NOT NULL;

-- The notices that should stand in deliverd, and an outbox for those that it has not heard of.
CREATE TABLE notices (
  topic  TEXT PRIMARY KEY,
  notice BLOB, -- Notice, or NULL when its trouble is over
  sent   INTEGER NOT NULL
) STRICT;
