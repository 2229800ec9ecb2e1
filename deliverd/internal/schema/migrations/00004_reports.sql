-- +goose Up

-- Turns whose talk with members waits for Jev's judgement. The bounds are sequence numbers of items.
CREATE TABLE report_checks (
  turn_id       TEXT PRIMARY KEY,
  bot_id        TEXT NOT NULL,
  chain_id      TEXT NOT NULL,
  items_after   INTEGER NOT NULL,
  items_through INTEGER NOT NULL
) STRICT;
