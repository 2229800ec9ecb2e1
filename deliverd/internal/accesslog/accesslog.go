// Package accesslog keeps the changes to who may come in, and to what bots may reach.
// They stay after their bot or device has gone, so that the owner can look back.
package accesslog

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const pageSize = 20

// Record notes a change in the transaction that makes it. It fills in the id, the time and the owner's device.
func Record(ctx context.Context, tx *changelog.Tx, change *pb.AccessChange) error {
	change.Id = cmp.Or(change.GetId(), uuid.NewString())
	change.At = timestamppb.Now()
	change.Device = cmp.Or(change.GetDevice(), rpc.PrincipalOf(ctx).Device)
	tx.Changed(pb.ChangeKind_CHANGE_KIND_ACCESS, change.GetId())
	return tx.Exec(ctx, `INSERT INTO access_changes (id, change) VALUES (?, ?) ON CONFLICT DO NOTHING`,
		change.GetId(), sqlite.Proto{Message: change})
}

// Service serves AccessLogService.
type Service struct {
	Log *changelog.Log
}

// RecordAccessChange notes a change once, however often the call comes.
func (s Service) RecordAccessChange(ctx context.Context, request *pb.RecordAccessChangeRequest) (*pb.RecordAccessChangeResponse, error) {
	change := request.GetChange()
	change.Id = rpc.DeriveID(rpc.RequestID(ctx), change.GetRight().String(), change.GetSubject())
	return &pb.RecordAccessChangeResponse{}, s.Log.Write(ctx, func(tx *changelog.Tx) error { return Record(ctx, tx, change) })
}

// ListAccessChanges gives one page, newest first.
func (s Service) ListAccessChanges(ctx context.Context, request *pb.ListAccessChangesRequest) (*pb.ListAccessChangesResponse, error) {
	changes, err := sqlite.All(ctx, s.Log, sqlite.Message[pb.AccessChange], `SELECT change FROM access_changes
		WHERE ?1 = '' OR position < (SELECT position FROM access_changes WHERE id = ?1)
		ORDER BY position DESC LIMIT ?2`, request.GetBefore(), pageSize+1)
	return &pb.ListAccessChangesResponse{Changes: changes[:min(len(changes), pageSize)], HasMore: len(changes) > pageSize}, err
}
