package grant

import (
	"context"
	"database/sql"

	"bellteam/deliverd/internal/accesslog"
	"bellteam/internal/content/cardview"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// CodeSecretNotFound is the fault for an id that no stored secret has.
const CodeSecretNotFound = "SECRET_NOT_FOUND"

// Secrets keeps the secrets that the owner has submitted, and who reads each.
type Secrets struct {
	Root layout.Root
}

// A Secret is one that is stored.
type Secret struct {
	ID, ToolID, Label, AskedBy string
	// askerReads is false once the owner has taken it from the bot that asked.
	askerReads bool
}

// SecretOf gives the secret that a card asks for.
func SecretOf(asked *pb.Card) Secret {
	return Secret{
		ID:         asked.GetId(),
		ToolID:     asked.GetToolId(),
		Label:      asked.GetProposal().GetTitle(),
		AskedBy:    asked.GetBotId(),
		askerReads: asked.GetBotId() != "",
	}
}

// Path is the one that bots are told, within the data folder.
func (s Secret) Path() string { return cardview.SecretFile(&pb.Card{Id: s.ID, ToolId: s.ToolID}) }

func readSecrets(ctx context.Context, db sqlite.Querier, condition string, args ...any) ([]Secret, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (s Secret, err error) {
		err = rows.Scan(&s.ID, &s.ToolID, &s.Label, &s.AskedBy, &s.askerReads)
		return s, err
	}, `SELECT id, tool_id, label, asked_by, EXISTS (SELECT 1 FROM secret_readers WHERE bot_id = asked_by AND secret_id = id)
		FROM secrets WHERE `+condition+` ORDER BY position`, args...)
}

// AllSecrets gives every secret, oldest first.
func AllSecrets(ctx context.Context, db sqlite.Querier) ([]Secret, error) {
	return readSecrets(ctx, db, `true`)
}

// SecretsOf gives those that a bot reads.
func SecretsOf(ctx context.Context, db sqlite.Querier, botID string) ([]Secret, error) {
	return readSecrets(ctx, db, `id IN (SELECT secret_id FROM secret_readers WHERE bot_id = ?)`, botID)
}

// GetSecret fails with CodeSecretNotFound.
func GetSecret(ctx context.Context, db sqlite.Querier, id string) (Secret, error) {
	found, err := readSecrets(ctx, db, `id = ?`, id)
	if err == nil && len(found) == 0 {
		err = fault.NotFound(CodeSecretNotFound, "There is no such secret. GET /api/bots/{botId}/access lists them.")
	}
	return sqlite.First(found, err)
}

// Save stores a secret's value. A new one is for the bot that asked alone, and a known one keeps its readers.
func (s Secrets) Save(ctx context.Context, tx *changelog.Tx, secret Secret, value []byte) error {
	isNew, err := sqlite.Changed(tx.ExecContext(ctx, `INSERT OR IGNORE INTO secrets (id, tool_id, label, asked_by) VALUES (?, ?, ?, ?)`,
		secret.ID, secret.ToolID, secret.Label, secret.AskedBy))
	if err == nil && isNew && secret.askerReads {
		_, err = setReader(ctx, tx, secret, secret.AskedBy, true)
	}
	if err != nil {
		return err
	}
	if secret, err = GetSecret(ctx, tx, secret.ID); err != nil {
		return err
	}
	return s.write(secret, value)
}

// SetReader gives a bot a secret, or takes it away, and says whether that changed anything.
// Running code keeps the reach that it started with, so the caller sees to that.
func (s Secrets) SetReader(ctx context.Context, tx *changelog.Tx, id, botID string, granted bool) (changed bool, err error) {
	secret, err := GetSecret(ctx, tx, id)
	if err != nil {
		return false, err
	}
	if changed, err = setReader(ctx, tx, secret, botID, granted); err != nil || botID != secret.AskedBy {
		return changed, err
	}
	secret.askerReads = granted
	return changed, s.Settle(secret)
}

func setReader(ctx context.Context, tx *changelog.Tx, secret Secret, botID string, granted bool) (changed bool, err error) {
	statement := `DELETE FROM secret_readers WHERE bot_id = ? AND secret_id = ?`
	if granted {
		statement = `INSERT OR IGNORE INTO secret_readers (bot_id, secret_id) VALUES (?, ?)`
	}
	if changed, err = sqlite.Changed(tx.ExecContext(ctx, statement, botID, secret.ID)); err != nil || !changed {
		return false, err
	}
	tx.Changed(ChangeKind, botID)
	change := &pb.AccessChange{Right: pb.Right_RIGHT_SECRET, Granted: granted, BotId: botID, Subject: secret.Label}
	return true, accesslog.Record(ctx, tx, change)
}

// Delete removes a secret, and gives the ids of the bots that read it.
func (s Secrets) Delete(ctx context.Context, tx *changelog.Tx, secret Secret) (readers []string, err error) {
	readers, err = sqlite.All(ctx, tx, sqlite.Column[string], `SELECT bot_id FROM secret_readers WHERE secret_id = ?`, secret.ID)
	if err != nil {
		return nil, err
	}
	for _, botID := range readers {
		if _, err := setReader(ctx, tx, secret, botID, false); err != nil {
			return nil, err
		}
	}
	if err := tx.Exec(ctx, `DELETE FROM secrets WHERE id = ?`, secret.ID); err != nil {
		return nil, err
	}
	return readers, s.removeFiles(secret)
}

func (s Secrets) forgetBot(ctx context.Context, tx *changelog.Tx, botID string) error {
	if err := tx.Exec(ctx, `DELETE FROM secret_readers WHERE bot_id = ?`, botID); err != nil {
		return err
	}
	asked, err := readSecrets(ctx, tx, `asked_by = ?`, botID)
	if err != nil {
		return err
	}
	for _, secret := range asked {
		if err := s.Settle(secret); err != nil {
			return err
		}
	}
	return tx.Exec(ctx, `UPDATE secrets SET asked_by = '' WHERE asked_by = ?`, botID)
}
