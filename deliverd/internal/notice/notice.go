// Package notice tells the owner, once, that something is wrong.
package notice

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const changeKind = pb.ChangeKind_CHANGE_KIND_NOTICES

// HarnessTopic is the topic of the one notice for a CLI that is missing or signed out.
func HarnessTopic(harness string) string { return "harness/" + harness }

// On gives the notice that holds a topic, dismissed or not, or nil.
func On(ctx context.Context, db sqlite.Querier, topic string) (*pb.Notice, error) {
	return sqlite.First(sqlite.All(ctx, db, sqlite.Message[pb.Notice], `SELECT notice FROM notices WHERE topic = ?`, topic))
}

// Code gives the code of the notice that holds a topic, or "".
func Code(ctx context.Context, db sqlite.Querier, topic string) (string, error) {
	held, err := On(ctx, db, topic)
	return held.GetCode(), err
}

// Post adds a notice, unless one on its topic stands.
func Post(ctx context.Context, tx *changelog.Tx, notice *pb.Notice) error {
	notice.Id, notice.At = uuid.NewString(), timestamppb.Now()
	added, err := change(ctx, tx,
		`INSERT INTO notices (id, topic, notice) VALUES (?, ?, ?) ON CONFLICT (topic) DO NOTHING RETURNING id`,
		notice.GetId(), notice.GetTopic(), sqlite.Proto{Message: notice})
	if added {
		tx.Alert(&pb.Alert{
			Kind:     pb.AlertKind_ALERT_KIND_NOTICE,
			Id:       notice.GetId(),
			SenderId: notice.GetBotId(),
			Code:     notice.GetCode(),
			At:       notice.GetAt(),
		})
	}
	return err
}

// Resolve removes the notice on a topic, if there is one.
func Resolve(ctx context.Context, tx *changelog.Tx, topic string) error {
	_, err := change(ctx, tx, `DELETE FROM notices WHERE topic = ? RETURNING id`, topic)
	return err
}

// Report keeps the notice on a topic in step with trouble, which is nil when there is none.
func Report(ctx context.Context, log *changelog.Log, topic string, trouble error) {
	err := log.Write(ctx, func(tx *changelog.Tx) error {
		if trouble == nil {
			return Resolve(ctx, tx, topic)
		}
		shown := fault.From(trouble)
		return Post(ctx, tx, &pb.Notice{Topic: topic, Code: shown.Code, Message: shown.Message})
	})
	if err != nil {
		slog.WarnContext(ctx, "report a notice", "topic", topic, "error", err)
	}
}

// change runs a statement that returns the id of the notice that it touches, if any, and announces that.
func change(ctx context.Context, tx *changelog.Tx, statement string, args ...any) (touched bool, err error) {
	id, err := sqlite.One[string](ctx, tx, statement, args...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	tx.Changed(changeKind, id)
	return true, err
}

// Service serves NoticeService.
type Service struct {
	Log *changelog.Log
}

// SetNotice posts or resolves a notice for another daemon.
func (s Service) SetNotice(ctx context.Context, request *pb.SetNoticeRequest) (*pb.SetNoticeResponse, error) {
	return &pb.SetNoticeResponse{}, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		if request.GetNotice() == nil {
			return Resolve(ctx, tx, request.GetTopic())
		}
		request.Notice.Topic = request.GetTopic()
		return Post(ctx, tx, request.GetNotice())
	})
}

// ListNotices gives the notices that the owner has not dismissed.
func (s Service) ListNotices(ctx context.Context, _ *pb.ListNoticesRequest) (*pb.ListNoticesResponse, error) {
	notices, err := sqlite.All(ctx, s.Log, sqlite.Message[pb.Notice],
		`SELECT notice FROM notices WHERE NOT dismissed ORDER BY position DESC`)
	return &pb.ListNoticesResponse{Notices: notices}, err
}

// DismissNotice hides a notice, which goes on holding its topic.
func (s Service) DismissNotice(ctx context.Context, request *pb.DismissNoticeRequest) (*pb.DismissNoticeResponse, error) {
	return &pb.DismissNoticeResponse{}, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		found, err := change(ctx, tx, `UPDATE notices SET dismissed = 1 WHERE id = ? RETURNING id`, request.GetNoticeId())
		if !found {
			return fault.NotFound("NOTICE_NOT_FOUND", "There is no such notice. Its trouble may be over.")
		}
		return err
	})
}
