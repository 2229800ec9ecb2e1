package guest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
)

const (
	codePayloadInvalid = "PAYLOAD_INVALID"
	maxPayload         = 20000
)

// A sendType is one row of what can be sent.
type sendType struct {
	verb string
	// alone allows it in a room with nobody else.
	alone bool
	// sizesItself lifts the limit on the payload.
	sizesItself bool
	// toBots is for a type that needs the room's bots, which are looked up before the transaction.
	toBots bool
	// store checks the payload, appends to the log and sets the result's cursor.
	store func(*sending, context.Context) error
}

func typeOf(name string) (sendType, error) {
	switch name {
	case "message", "artifact":
		return sendType{verb: charter.Send, toBots: true, store: (*sending).post}, nil
	case "action_request":
		return sendType{verb: charter.RequestActions, toBots: true, store: (*sending).ask}, nil
	case "action_response":
		return sendType{verb: charter.RespondActions, store: (*sending).answer}, nil
	case "brief_update":
		return sendType{verb: charter.Send, store: (*sending).updateBrief}, nil
	case "progress":
		return sendType{verb: charter.Send, alone: true, store: (*sending).report}, nil
	case event.TypeSurface:
		return sendType{verb: charter.WriteSurface, alone: true, sizesItself: true, store: (*sending).writeSurface}, nil
	default:
		return sendType{}, fault.Invalid("TYPE_INVALID", "type must be message, artifact, action_request, action_response, brief_update, progress or surface.")
	}
}

// A sending is one Send inside its transaction.
type sending struct {
	*gp.SendRequest
	*visit
	tx *changelog.Tx
	// id is the same for a repeat.
	id     string
	from   *member.Member
	bots   *audience
	result *gp.SendResponse
}

// Send appends to a room's log for one of the caller's seats.
func (s *Service) Send(ctx context.Context, request *gp.SendRequest) (*gp.SendResponse, error) {
	roomID, key := roomOf(request), request.GetIdempotencyKey()
	kind, err := typeOf(request.GetType())
	if err != nil {
		return nil, err
	}
	if key != "" && (len(key) < 8 || text.Length(key) > 80) {
		return nil, fault.Invalid("IDEMPOTENCY_KEY_INVALID", "idempotency_key must have 8 to 80 characters.")
	}
	v, err := s.enter(ctx, s.Log, roomID)
	if err != nil {
		return nil, err
	}
	out := &sending{SendRequest: request, id: rpc.DeriveID("send", roomID, request.GetMemberId(), cmp.Or(key, rpc.RequestID(ctx))), result: new(gp.SendResponse)}
	if kind.toBots {
		if out.bots, err = s.audience(ctx, v.venue); err != nil {
			return nil, err
		}
	}
	err = s.write(ctx, roomID, func(tx *changelog.Tx, v *visit) (err error) {
		out.tx, out.visit = tx, v
		if out.from, err = v.actor(request.GetMemberId(), kind.verb); err != nil {
			return err
		}
		if err := out.storeOnce(ctx, kind); err != nil || out.result.GetReplayed() {
			return err
		}
		return s.sends.Take(roomID + " " + out.from.ID) // Last, so that a refused send costs nothing.
	})
	if err != nil {
		return nil, err
	}
	s.Outbox.Wake(roomID)
	if request.GetType() == event.ActionRequest {
		s.attend(ctx, roomID)
	}
	out.result.Replayed = out.result.GetReplayed() && key != ""
	members, err := s.roster(ctx, out.visit, false)
	for _, other := range members {
		if other.GetMemberId() != out.from.ID {
			out.result.RoomMembers = append(out.result.RoomMembers, other.GetLabel())
		}
	}
	return out.result, err
}

func (out *sending) storeOnce(ctx context.Context, kind sendType) error {
	payload := jsontext.Value(out.GetPayload().GetText()).Clone()
	if length := text.Length(string(payload)); length > maxPayload && !kind.sizesItself {
		return fault.Invalid("PAYLOAD_TOO_LARGE", "payload has %d characters as JSON; the limit is %d. Send it in parts.", length, maxPayload)
	}
	if payload.Kind() != '{' || payload.Format(jsontext.ReorderRawObjects(true)) != nil {
		return fault.Invalid(codePayloadInvalid, "payload must be an object.")
	}
	if len(out.GetRefId()) > 20 || strings.Trim(out.GetRefId(), "0123456789") != "" {
		return fault.Invalid("REF_ID_INVALID", "ref_id must be the cursor of an event, as text.")
	}
	fingerprint := sha256.Sum256(fmt.Appendf(nil, "%s %s %s", out.GetType(), out.GetRefId(), payload))
	if err := out.replay(ctx, fingerprint[:]); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if peers, _, err := out.from.Peers(ctx, out.tx, ""); err != nil {
		return err
	} else if peers+out.countResidents() == 0 && !kind.alone {
		return fault.Conflict("ROOM_EMPTY", "There is no other active member yet. Share the join code, and wait with bellman_sync.")
	}
	if err := kind.store(out, ctx); err != nil {
		return err
	}
	out.from.SentAt, out.from.SeenAt = time.Now().UnixMilli(), time.Now().UnixMilli()
	if err := out.from.Save(ctx, out.tx); err != nil {
		return err
	}
	_, err := out.tx.ExecContext(ctx, `INSERT INTO sends VALUES (?, ?, ?, ?)`, out.RoomID, out.id, fingerprint[:], sqlite.Proto{Message: out.result})
	return err
}

// replay gives the first result of a send that is repeated, and sql.ErrNoRows for a new one.
func (out *sending) replay(ctx context.Context, fingerprint []byte) error {
	var first []byte
	err := out.tx.QueryRowContext(ctx, `SELECT fingerprint, result FROM sends WHERE room_id = ? AND id = ?`, out.RoomID, out.id).
		Scan(&first, sqlite.Proto{Message: out.result})
	if out.result.Replayed = err == nil; err == nil && !bytes.Equal(first, fingerprint) {
		return fault.Conflict("IDEMPOTENCY_KEY_REUSED", "This idempotency_key was used for a different send. Use a new one.")
	}
	return err
}

// append adds an event of the sent type.
func (out *sending) append(ctx context.Context, e *gp.Event) error {
	e.Type, e.From, e.RefId, e.Payload = out.GetType(), out.from.Sender(), out.GetRefId(), cmp.Or(e.GetPayload(), out.GetPayload())
	err := event.Append(ctx, out.tx, out.RoomID, e)
	out.result.Cursor = e.GetCursor()
	return err
}

func (out *sending) updateBrief(ctx context.Context) error {
	out.from.Brief = new(gp.Brief)
	if err := cmp.Or(wire.FromJSON(out.GetPayload(), out.from.Brief), member.CheckBrief(out.from.Brief)); err != nil {
		return err
	}
	update := &gp.Event{Payload: wire.JSON(out.from.Brief)}
	if !out.from.Grants(member.ReadContext) {
		update.Audience = out.from.AccountID
	}
	out.tx.Changed(member.ChangeKind, out.RoomID)
	return out.append(ctx, update)
}

func (out *sending) report(ctx context.Context) error {
	progress := new(gp.Progress)
	switch err := wire.FromJSON(out.GetPayload(), progress); {
	case err != nil:
		return err
	case progress.GetNote() == "" && progress.GetStatus() == "":
		return fault.Invalid(codePayloadInvalid, "progress needs a note or a status.")
	case !slices.Contains([]string{"", "working", "idle", "needs_you"}, progress.GetStatus()):
		return fault.Invalid(codePayloadInvalid, "status must be working, idle or needs_you.")
	case progress.GetEtaSeconds() < 0 || progress.GetEtaSeconds() > 86400:
		return fault.Invalid(codePayloadInvalid, "eta_seconds must be from 0 to 86400.")
	}
	err := text.Check(
		text.Rule{Key: "note", Code: codePayloadInvalid, Value: progress.GetNote(), Max: 500},
		text.Rule{Key: "step", Code: codePayloadInvalid, Value: progress.GetStep(), Max: 40},
	)
	if err == nil {
		err = out.append(ctx, &gp.Event{Ambient: true})
	}
	out.from.ReportedAt, out.from.ReportCursor, out.from.Asks = time.Now().UnixMilli(), out.result.GetCursor(), 0
	return err
}

// field gives a key of a payload, if it is text.
func field(payload *pb.Json, key string) (value string) {
	var fields map[string]jsontext.Value
	if json.Unmarshal(payload.GetText(), &fields) == nil {
		_ = json.Unmarshal(fields[key], &value) // Anything else counts as absent.
	}
	return value
}
