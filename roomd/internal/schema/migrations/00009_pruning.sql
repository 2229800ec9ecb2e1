-- +goose Up

-- When the row was made. It is only for repeats once its work is done, and goes after a while.
ALTER TABLE parcels ADD COLUMN at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sends ADD COLUMN at INTEGER NOT NULL DEFAULT 0;
UPDATE parcels SET at = unixepoch() * 1000;
UPDATE sends SET at = unixepoch() * 1000;

-- An admin that is banned from all rooms becomes a member, and the invitations that it has seen end.
DELETE FROM team_invitations WHERE role = 'member' AND team_id IN (
  SELECT team_id FROM team_accounts JOIN bans USING (account_id) WHERE role = 'admin' AND by_id = '' AND room_id = '');
UPDATE team_accounts SET role = 'member' WHERE account_id IN (SELECT account_id FROM bans WHERE by_id = '' AND room_id = '');
