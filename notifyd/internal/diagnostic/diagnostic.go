// Package diagnostic counts the failures of the Apple app and of the server, in one row for each signature.
package diagnostic

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// maxRows holds the table to about 10 MiB.
	maxRows      = 200
	defaultLimit = 500
	maxLimit     = 1000

	open     = pb.DiagnosticStatus_DIAGNOSTIC_STATUS_OPEN
	resolved = pb.DiagnosticStatus_DIAGNOSTIC_STATUS_RESOLVED
)

// Service serves DiagnosticService.
type Service struct {
	Log *changelog.Log
}

// count adds a report to its row. That opens the row, unless the report is only informative.
func (s Service) count(ctx context.Context, report *pb.Diagnostic) error {
	report.LastSeen, report.RequestId = timestamppb.Now(), rpc.RequestID(ctx)
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		row, err := find(ctx, tx, report.GetFingerprint())
		if err != nil || report.GetRequestId() != "" && report.GetRequestId() == row.GetRequestId() {
			return err
		}
		row = cmp.Or(row, &pb.Diagnostic{Status: resolved})
		if report.GetDiagnosticLog() == "" {
			report.DiagnosticLogVersion = ""
		} else {
			row.DiagnosticLogVersion, row.DiagnosticLogReceivedAt = "", proto.CloneOf(report.GetLastSeen())
		}
		row.LastSeen = nil
		proto.Merge(row, report)
		row.OccurrenceCount++
		if row.GetSeverity() != info {
			row.Status = open
		}
		if err := save(ctx, tx, row); err != nil {
			return err
		}
		return tx.Exec(ctx, `DELETE FROM diagnostics WHERE fingerprint IN
			(SELECT fingerprint FROM diagnostics ORDER BY open DESC, last_seen DESC LIMIT -1 OFFSET ?)`, maxRows)
	})
}

// ListDiagnostics gives the last seen first.
func (s Service) ListDiagnostics(ctx context.Context, request *pb.ListDiagnosticsRequest) (*pb.ListDiagnosticsResponse, error) {
	status, limit := cmp.Or(request.GetStatus(), "all"), *cmp.Or(request.Limit, new(int32(defaultLimit)))
	if status != "all" && status != "open" && status != "resolved" || limit < 1 || limit > maxLimit {
		return nil, fault.Invalid(codeInvalid, "status must be all, open or resolved, and limit from 1 to %d.", maxLimit)
	}
	rows, err := sqlite.All(ctx, s.Log, sqlite.Message[pb.Diagnostic], `SELECT diagnostic FROM diagnostics
		WHERE ? IN ('all', iif(open, 'open', 'resolved')) ORDER BY last_seen DESC LIMIT ?`, status, limit)
	return &pb.ListDiagnosticsResponse{Diagnostics: rows}, err
}

func (s Service) SetDiagnosticStatus(ctx context.Context, request *pb.SetDiagnosticStatusRequest) (*pb.SetDiagnosticStatusResponse, error) {
	if request.GetStatus() != open && request.GetStatus() != resolved {
		return nil, fault.Invalid(codeInvalid, "status must be open or resolved.")
	}
	var row *pb.Diagnostic
	err := s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if row, err = find(ctx, tx, request.GetFingerprint()); row == nil {
			return cmp.Or[error](err, fault.NotFound("DIAGNOSTIC_NOT_FOUND", "No diagnostic has that fingerprint."))
		}
		row.Status = request.GetStatus()
		return save(ctx, tx, row)
	})
	return &pb.SetDiagnosticStatusResponse{Diagnostic: row}, err
}

// find gives nil for a fingerprint that no row has.
func find(ctx context.Context, db sqlite.Querier, fingerprint string) (*pb.Diagnostic, error) {
	return sqlite.First(sqlite.All(ctx, db, sqlite.Message[pb.Diagnostic],
		`SELECT diagnostic FROM diagnostics WHERE fingerprint = ?`, fingerprint))
}

func save(ctx context.Context, tx *changelog.Tx, row *pb.Diagnostic) error {
	return tx.Exec(ctx, `REPLACE INTO diagnostics (fingerprint, open, last_seen, diagnostic) VALUES (?, ?, ?, ?)`,
		row.GetFingerprint(), row.GetStatus() == open, row.GetLastSeen().AsTime().UnixMicro(), sqlite.Proto{Message: row})
}
