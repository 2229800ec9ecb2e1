package admission

import (
	"context"
	"time"

	"bellteam/internal/store/changelog"
	"bellteam/roomd/internal/charter"
)

// Close ends a room for good. It stays readable until it is deleted.
func Close(ctx context.Context, tx *changelog.Tx, rules *charter.Charter, now time.Time) error {
	if _, err := Retire(ctx, tx, rules.RoomID, ""); err != nil {
		return err
	}
	rules.ClosedAt = now.UnixMilli()
	return rules.Save(ctx, tx)
}
