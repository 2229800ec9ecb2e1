package clock

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"bellteam/internal/store/sqlite"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/request"
)

// maxNamedRequests keeps one guest from filling the log by asking often.
const maxNamedRequests = 3

// A lapse becomes a finding once it has lasted for its threshold.
type lapse struct {
	finding   string
	about     map[string]any
	since     int64
	threshold time.Duration
}

func (l lapse) id() string { return fmt.Sprint(l.finding, l.about, l.since) }

// A naming is how often a finding has been named, and when last.
type naming struct {
	id          string
	repeats, at int64
}

func (t *tick) lapses(ctx context.Context, guests []*member.Member, sentAt int64) ([]lapse, error) {
	keeping := t.rules.Manifest.GetHousekeeping()
	lapses := []lapse{{"room_idle", nil, max(sentAt, t.rules.OpenedAt), charter.Span(keeping.GetIdleAfter())}}
	allowance := map[string]int{}
	for _, guest := range guests {
		allowance[guest.ID] = maxNamedRequests
		if t.rules.Allows(guest.Role, charter.Send) {
			lapses = append(lapses, lapse{"member_quiet", map[string]any{"member_id": guest.ID}, max(guest.JoinedAt, guest.SentAt), charter.Span(keeping.GetQuietAfter())})
		}
	}
	requests, err := request.Unanswered(ctx, t.tx, t.rules.RoomID)
	for _, r := range requests {
		if allowance[r.From.GetMemberId()]--; allowance[r.From.GetMemberId()] >= 0 {
			lapses = append(lapses, lapse{"request_unanswered", map[string]any{"cursor": r.Cursor}, r.At.UnixMilli(), charter.Span(keeping.GetAnswerWithin())})
		}
	}
	return lapses, err
}

// keepHouse names each finding once in its window, and forgets those that no longer hold. It never acts on one.
func (t *tick) keepHouse(ctx context.Context, guests []*member.Member, sentAt int64) error {
	lapses, err := t.lapses(ctx, guests, sentAt)
	if err != nil {
		return err
	}
	named := map[string]naming{}
	_, err = sqlite.All(ctx, t.tx, func(rows *sql.Rows) (n naming, err error) {
		err = rows.Scan(&n.id, &n.repeats, &n.at)
		named[n.id] = n
		return n, err
	}, `SELECT id, repeats, named_at FROM findings WHERE room_id = ?`, t.rules.RoomID)
	for _, l := range lapses {
		if err == nil && l.threshold > 0 {
			err = t.name(ctx, l, named[l.id()])
			delete(named, l.id())
		}
	}
	for id := range named {
		if err == nil {
			_, err = t.tx.ExecContext(ctx, `DELETE FROM findings WHERE room_id = ? AND id = ?`, t.rules.RoomID, id)
		}
	}
	return err
}

func (t *tick) name(ctx context.Context, l lapse, before naming) error {
	due := time.UnixMilli(l.since).Add(l.threshold)
	if before.repeats > 0 {
		due = time.UnixMilli(before.at).Add(cmp.Or(charter.Span(t.rules.Manifest.GetHousekeeping().GetRepeatAfter()), l.threshold))
	}
	if !t.isDue(due) {
		return nil
	}
	payload := map[string]any{"finding": l.finding, "since": l.since, "repeat": before.repeats + 1}
	if l.about != nil {
		payload["about"] = l.about
	}
	if err := t.say(ctx, "housekeeping", false, payload); err != nil {
		return err
	}
	_, err := t.tx.ExecContext(ctx, `INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?)`, t.rules.RoomID, l.id(), before.repeats+1, t.now.UnixMilli())
	return err
}
