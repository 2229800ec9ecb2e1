package schema

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	rp "bellteam/proto/bellteam/room/v1"
	pb "bellteam/proto/bellteam/v1"
)

// An oldEvent is a row of events in v0.1, where the body's encoding depended on the type and on for_guests.
type oldEvent struct {
	rowid, cursor, at          int64
	roomID, id, kind, senderID string
	forGuests                  bool
	body                       []byte
}

// A writer prepares each statement once, since a history can be long, and keeps the first error.
type writer struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

func (w *writer) exec(statement string, args ...any) {
	if w.err == nil && w.prepared[statement] == nil {
		w.prepared[statement], w.err = w.tx.Prepare(statement)
	}
	if w.err == nil {
		_, w.err = w.prepared[statement].Exec(args...)
	}
}

// encodeEvents makes each event's body an Event. The rows stay in place, since the search index names them.
func encodeEvents(ctx context.Context, tx *sql.Tx) error {
	w := &writer{tx: tx, prepared: map[string]*sql.Stmt{}}
	for after := int64(0); ; {
		batch, err := sqlite.All(ctx, tx, func(rows *sql.Rows) (old oldEvent, err error) {
			err = rows.Scan(&old.rowid, &old.cursor, &old.at, &old.roomID, &old.id, &old.kind, &old.senderID, &old.forGuests, &old.body)
			return old, err
		}, `SELECT rowid, cursor, at, room_id, id, type, sender_id, for_guests, body FROM events
			WHERE rowid > ? ORDER BY rowid LIMIT 100`, after)
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, old := range batch {
			if err := cmp.Or(old.rewrite(w), w.err); err != nil {
				return fmt.Errorf("event %d of room %s: %w", old.cursor, old.roomID, err)
			}
			after = old.rowid
		}
	}
}

func (old oldEvent) rewrite(w *writer) (err error) {
	e, item, version := &rp.Event{Sender: &pb.Identity{Id: old.senderID}}, new(pb.Item), new(pb.SurfaceVersion)
	switch {
	case old.forGuests: // Event has kept the field numbers of that encoding.
		if err = proto.Unmarshal(old.body, e); err == nil && strings.HasPrefix(old.kind, "member_") {
			err = readMembership(e)
		}
	case old.kind == "post":
		err = proto.Unmarshal(old.body, item)
		e.Sender, e.Body = item.GetSender(), &rp.Event_Post{Post: item}
		old.split(w, item)
	case old.kind == "card":
		err = proto.Unmarshal(old.body, item)
		e.Body = &rp.Event_Card{Card: item.GetCard()}
	case old.kind == "surface":
		err = proto.Unmarshal(old.body, version)
		e.Sender.Name, e.Ambient, e.Body = version.GetSender().GetLabel(), true, &rp.Event_Surface{Surface: version}
	default:
		e.Body = &rp.Event_Membership{Membership: &rp.Membership{Kind: "bot", Role: "bot"}}
	}
	e.Id, e.Type, e.At = old.id, old.kind, timestamppb.New(time.UnixMilli(old.at))
	w.exec(`UPDATE events SET body = ?, sender_id = ? WHERE rowid = ?`, sqlite.Proto{Message: e}, e.GetSender().GetId(), old.rowid)
	return err
}

// readMembership replaces the payload with which guests were told that one of them had joined or left.
func readMembership(e *rp.Event) error {
	var told struct {
		Member jsontext.Value `json:"member"`
		Brief  jsontext.Value `json:"brief"`
		SeenAt time.Time      `json:"last_seen_at"`
	}
	who := new(gp.Member)
	err := cmp.Or(json.Unmarshal(e.GetPayload().GetText(), &told), wire.FromJSON(e.GetPayload(), who))
	if told.Member != nil {
		err = cmp.Or(err, wire.FromJSON(&pb.Json{Text: told.Member}, who))
	}
	m := &rp.Membership{
		Kind: "account", Role: who.GetRoomRole(), Capabilities: who.GetCapabilities(), Agent: who.GetAgent(),
		SeenAt: timestamppb.New(told.SeenAt),
	}
	if told.Brief.Kind() == '{' {
		m.Brief = new(gp.Brief)
		err = cmp.Or(err, wire.FromJSON(&pb.Json{Text: told.Brief}, m.Brief))
	}
	e.Sender = &pb.Identity{Id: cmp.Or(who.GetMemberId(), e.GetSender().GetId()), Name: who.GetLabel()}
	e.Body = &rp.Event_Membership{Membership: m}
	return err
}

// split moves a post's room, routing and deliveries to their tables.
func (old oldEvent) split(w *writer, item *pb.Item) {
	post := cmp.Or(item.GetPost(), new(pb.Post))
	snapshot, _ := proto.Marshal(cmp.Or(post.GetRoom(), new(pb.RoomSnapshot))) // It has just been decoded.
	digest := sha256.Sum256(snapshot)
	w.exec(`INSERT OR IGNORE INTO room_snapshots VALUES (?, ?, ?)`, old.roomID, digest[:], snapshot)
	w.exec(`INSERT INTO posts VALUES (?, ?, ?, ?, ?)`, old.roomID, old.cursor, digest[:],
		post.GetRouting().GetStatus() == pb.RoutingStatus_ROUTING_STATUS_PENDING, sqlite.Proto{Message: post.GetRouting()})
	for i, delivery := range post.GetDeliveries() {
		w.exec(`INSERT INTO post_deliveries VALUES (?, ?, ?, ?)`, old.roomID, old.cursor, i, sqlite.Proto{Message: delivery})
	}
	item.Id, item.Sender, item.Sequence = "", nil, 0
	post.Schema, post.Room, post.Routing, post.Deliveries = "", nil, nil, nil
}
