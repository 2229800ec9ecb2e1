package event

import (
	"context"

	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// SignalChangeKind names a change of the owner's signals in the change log.
const SignalChangeKind = pb.ChangeKind_CHANGE_KIND_SIGNALS

// addSignal puts a post that mentions the owner in the inbox, with a push.
func addSignal(ctx context.Context, tx *changelog.Tx, post *pb.Item) error {
	alert := changelog.AlertOf(post)
	alert.Kind = pb.AlertKind_ALERT_KIND_MENTION
	tx.Alert(alert)
	tx.Changed(SignalChangeKind, "")
	_, err := tx.ExecContext(ctx, `INSERT INTO signals (post_id, room_id) VALUES (?, ?)`, post.GetId(), RoomOf(post))
	return err
}
