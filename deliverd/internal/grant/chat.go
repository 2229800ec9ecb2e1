package grant

import (
	"context"

	"bellteam/deliverd/internal/accesslog"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// CodeChatNotGranted is the fault for a bot that wants to read a colleague's chat without leave.
const CodeChatNotGranted = "CHAT_NOT_GRANTED"

// Chats gives the ids of the bots whose chats the owner has let this one read.
func Chats(ctx context.Context, db sqlite.Querier, botID string) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string], `SELECT other_id FROM chat_readers WHERE bot_id = ? ORDER BY other_id`, botID)
}

// SetChat gives a bot another's chat, or takes it away.
func SetChat(ctx context.Context, tx *changelog.Tx, botID, otherID string, granted bool) error {
	statement := `DELETE FROM chat_readers WHERE bot_id = ? AND other_id = ?`
	if granted {
		statement = `INSERT OR IGNORE INTO chat_readers (bot_id, other_id) VALUES (?, ?)`
	}
	if changed, err := sqlite.Changed(tx.ExecContext(ctx, statement, botID, otherID)); err != nil || !changed {
		return err
	}
	tx.Changed(ChangeKind, botID)
	return accesslog.Record(ctx, tx, &pb.AccessChange{Right: pb.Right_RIGHT_CHAT, Granted: granted, BotId: botID, Subject: otherID})
}

// CheckChat passes a caller that may read a bot's chat: anyone but a colleague that has no grant for it.
func CheckChat(ctx context.Context, db sqlite.Querier, otherID string) error {
	caller := rpc.PrincipalOf(ctx)
	if !caller.IsBot() || caller.BotID == otherID {
		return nil
	}
	granted, err := sqlite.One[bool](ctx, db,
		`SELECT EXISTS (SELECT 1 FROM chat_readers WHERE bot_id = ? AND other_id = ?)`, caller.BotID, otherID)
	if err != nil || granted {
		return err
	}
	return fault.Forbidden(CodeChatNotGranted,
		"The owner has not let you read that bot's chat. Write to the bot instead, or call request_access with chat %q.", otherID)
}
