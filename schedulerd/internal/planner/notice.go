package planner

import (
	"context"
	"database/sql"
	"log/slog"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// noTrouble differs from the "" of a book that does not know yet what an earlier process reported.
const noTrouble = "none"

func (b *book) failingTopic(id string) string { return "schedule/" + b.holder.String() + "/" + id }

func (b *book) notice(topic, code, message string) *pb.Notice {
	notice := &pb.Notice{Topic: topic, Code: code, Message: message}
	if b.holder.Kind == schedule.Bots {
		notice.BotId = b.holder.ID
	}
	return notice
}

// reportLocked keeps the notice about the file in step with what a sweep found. It takes two sweeps
// to agree on trouble, since an editor that saves in place leaves the file empty for a moment.
func (b *book) reportLocked(ctx context.Context, found error) {
	trouble := noTrouble
	if fault.Is(found, schedule.CodeFileInvalid) {
		trouble = fault.From(found).Message
	} else if found != nil {
		return
	}
	settled := trouble == b.trouble || trouble == noTrouble
	if b.trouble = trouble; !settled || trouble == b.reported {
		return
	}
	topic := "file/" + b.holder.String() + "/schedules"
	err := b.log.Write(ctx, func(tx *changelog.Tx) error {
		if b.reported != "" || trouble != noTrouble {
			tx.Changed(changeKind, b.holder.ID)
		}
		if trouble == noTrouble {
			return b.resolveNotice(ctx, tx, topic)
		}
		return b.postNotice(ctx, tx, b.notice(topic, schedule.CodeFileInvalid, trouble))
	})
	if err == nil {
		b.reported = trouble
	}
}

func (p *Planner) postNotice(ctx context.Context, tx *changelog.Tx, notice *pb.Notice) error {
	p.noticesSent.Store(false)
	return tx.Exec(ctx, `INSERT INTO notices (topic, notice, sent) VALUES (?1, ?2, 0)
		ON CONFLICT (topic) DO UPDATE SET notice = ?2, sent = 0 WHERE notice IS NULL`, notice.GetTopic(), sqlite.Proto{Message: notice})
}

func (p *Planner) resolveNotice(ctx context.Context, tx *changelog.Tx, topic string) error {
	p.noticesSent.Store(false)
	return tx.Exec(ctx, `UPDATE notices SET notice = NULL, sent = 0 WHERE topic = ?`, topic)
}

// sendNotices empties the outbox. What it cannot send waits for the next sweep.
func (p *Planner) sendNotices() {
	if !p.notifying.TryLock() {
		return
	}
	defer p.notifying.Unlock()
	if p.noticesSent.Swap(true) {
		return
	}
	type unsent struct {
		topic   string
		encoded []byte
	}
	ctx := p.living
	var outbox []unsent
	// A plain read could come before the commit of the write that has cleared noticesSent.
	err := p.log.Write(ctx, func(tx *changelog.Tx) (err error) {
		outbox, err = sqlite.All(ctx, tx, func(rows *sql.Rows) (u unsent, err error) {
			err = rows.Scan(&u.topic, &u.encoded)
			return u, err
		}, `SELECT topic, notice FROM notices WHERE NOT sent`)
		return err
	})
	for i := 0; i < len(outbox) && err == nil; i++ {
		err = p.sendNotice(ctx, outbox[i].topic, outbox[i].encoded)
	}
	if err != nil && ctx.Err() == nil {
		p.noticesSent.Store(false)
		slog.Warn("send a notice", "error", err)
	}
}

func (p *Planner) sendNotice(ctx context.Context, topic string, encoded []byte) error {
	var notice *pb.Notice
	done := `DELETE FROM notices WHERE topic = ? AND notice IS NULL`
	if encoded != nil {
		notice, done = new(pb.Notice), `UPDATE notices SET sent = 1 WHERE topic = ? AND notice IS NOT NULL`
		if err := proto.Unmarshal(encoded, notice); err != nil {
			return err
		}
	}
	if err := p.world.Notify(ctx, topic, notice); err != nil {
		return err
	}
	return p.log.Exec(ctx, done, topic)
}
