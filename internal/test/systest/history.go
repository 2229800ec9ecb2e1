package systest

import (
	"database/sql"
	"fmt"
	"iter"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/test/expect"
	rp "bellteam/proto/bellteam/room/v1"
	pb "bellteam/proto/bellteam/v1"
)

// An OldMessage is one of the owner's, from before the server had a change log.
type OldMessage struct {
	// In is a bot's or a room's id.
	In   string
	At   time.Time
	Text string
}

// StoreChats writes messages straight into the database of a stopped server, as an import does.
func (s *Server) StoreChats(messages iter.Seq[OldMessage]) {
	s.tb.Helper()
	s.store("deliverd", `INSERT INTO items (bot_id, id, for_owner, item) VALUES (?, ?, 0, ?)`, messages,
		func(item *pb.Item) proto.Message { return item })
}

// StorePosts is StoreChats for rooms.
func (s *Server) StorePosts(messages iter.Seq[OldMessage]) {
	s.tb.Helper()
	s.store("roomd", `INSERT INTO events (room_id, cursor, id, type, sender_id, body)
		VALUES (?1, (SELECT coalesce(max(cursor), 0) + 1 FROM events WHERE room_id = ?1), ?2, 'post', 'user', ?3)`, messages,
		func(item *pb.Item) proto.Message {
			return &rp.Event{Id: item.GetId(), Type: "post", At: item.GetAt(), Body: &rp.Event_Post{Post: item}}
		})
}

func (s *Server) store(daemon, statement string, messages iter.Seq[OldMessage], encode func(*pb.Item) proto.Message) {
	s.tb.Helper()
	ctx := s.tb.Context()
	db, err := sql.Open("sqlite", layout.Root(s.Root).Database(daemon)+"?_pragma=synchronous(OFF)")
	expect.NoError(s.tb, err)
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	expect.NoError(s.tb, err)
	insert, err := tx.PrepareContext(ctx, statement)
	expect.NoError(s.tb, err)
	defer insert.Close()
	// Ids that come in order are the quickest to store.
	number := time.Now().UnixNano()
	for message := range messages {
		number++
		item := &pb.Item{
			Id: fmt.Sprint("old-", number), Kind: pb.ItemKind_ITEM_KIND_MESSAGE, Direction: pb.Direction_DIRECTION_OUTGOING,
			Delivery: pb.DeliveryState_DELIVERY_STATE_DELIVERED, At: timestamppb.New(message.At), Message: message.Text,
		}
		if _, err := insert.ExecContext(ctx, message.In, item.GetId(), sqlite.Proto{Message: encode(item)}); err != nil {
			s.tb.Fatal(err)
		}
	}
	expect.NoError(s.tb, tx.Commit())
}

// Backdate moves times in a daemon's database into the past.
func (s *Server) Backdate(owner string, by time.Duration, statements ...string) {
	s.tb.Helper()
	db, err := sql.Open("sqlite", "file:"+layout.Root(s.Root).Database(owner)+"?_pragma=busy_timeout(5000)")
	expect.NoError(s.tb, err)
	defer db.Close()
	for _, statement := range statements {
		_, err := db.Exec(statement, by.Milliseconds())
		expect.NoError(s.tb, err)
	}
}
