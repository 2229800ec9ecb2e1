package timeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/timeline/speaker"
	rp "bellteam/proto/bellteam/room/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/room"
)

// NewPost makes a post that is still to be added and routed.
func NewPost(id string, snapshot *pb.RoomSnapshot, sender *pb.Identity, message string) *pb.Item {
	post := &pb.Post{Room: snapshot, ChainId: id, Routing: &pb.Routing{Status: pb.RoutingStatus_ROUTING_STATUS_PENDING}}
	for _, bot := range snapshot.GetMembers() {
		post.Deliveries = append(post.Deliveries, &pb.MemberDelivery{Target: bot.GetId(), Delivery: pb.DeliveryState_DELIVERY_STATE_RUNNING})
	}
	return &pb.Item{Id: id, Kind: pb.ItemKind_ITEM_KIND_MESSAGE, Sender: sender, Message: message, Post: post}
}

// BotIn gives a bot of a room, or nil.
func BotIn(snapshot *pb.RoomSnapshot, botID string) *pb.Identity {
	for _, bot := range snapshot.GetMembers() {
		if bot.GetId() == botID {
			return bot
		}
	}
	return nil
}

// Address makes a bot the one to answer a new post. It reports whether the bot is in the room.
func Address(post *pb.Item, botID string) bool {
	bot := BotIn(post.GetPost().GetRoom(), botID)
	if bot != nil {
		post.Post.Targets = []*pb.Identity{bot}
	}
	return bot != nil
}

// AddPost appends a post, sets its sequence and announces it. The caller then wakes the outbox.
func AddPost(ctx context.Context, tx *changelog.Tx, post *pb.Item) error {
	if err := appendPost(ctx, tx, RoomOf(post), post); err != nil {
		return err
	}
	post, err := GetPost(ctx, tx, post.GetId())
	if err != nil {
		return err
	}
	announce(tx, post, true)
	if post.GetSender().GetId() != speaker.Scheduler { // Guests do not read its posts.
		if err := member.NoteMention(ctx, tx, RoomOf(post), post.GetId(), post.GetPost().GetMentionedGuests()); err != nil {
			return err
		}
	}

	// Guests mostly talk among themselves. They reach the owner by a mention, and only in the owner's rooms.
	r, err := room.Load(ctx, tx, RoomOf(post))
	switch {
	case err != nil || r.IsGuestRoom() || r.IsAccounts && len(post.GetPost().GetRoom().GetMembers()) == 0:
		return err
	case slices.Contains(post.GetPost().GetMentions(), speaker.Owner):
		return addSignal(ctx, tx, post)
	case directory.IsBot(post.GetSender().GetId()):
		tx.Alert(changelog.AlertOf(post))
	}
	return nil
}

func appendPost(ctx context.Context, tx *changelog.Tx, roomID string, post *pb.Item) error {
	words := proto.CloneOf(post)
	words.Id, words.Sender, words.At = "", nil, nil
	words.Post.Schema, words.Post.Room, words.Post.Routing, words.Post.Deliveries = "", nil, nil, nil
	e := &rp.Event{Id: post.GetId(), Type: event.Post, Sender: post.GetSender(), At: post.GetAt(), Body: &rp.Event_Post{Post: words}}
	if err := event.Append(ctx, tx, roomID, e); err != nil {
		return err
	}
	post.Sequence = e.GetCursor()

	snapshot, err := proto.Marshal(post.GetPost().GetRoom())
	if err != nil {
		return err
	}
	digest := sha256.Sum256(snapshot)
	if err := tx.Exec(ctx, `INSERT OR IGNORE INTO room_snapshots VALUES (?, ?, ?)`, roomID, digest[:], snapshot); err != nil {
		return err
	}
	routing := post.GetPost().GetRouting()
	err = tx.Exec(ctx, `INSERT INTO posts VALUES (?, ?, ?, ?, ?)`, roomID, post.GetSequence(), digest[:],
		routing.GetStatus() == pb.RoutingStatus_ROUTING_STATUS_PENDING, sqlite.Proto{Message: routing})
	if err != nil {
		return err
	}
	return saveDeliveries(ctx, tx, post, post.GetPost().GetDeliveries())
}

// SaveRouting stores who is to answer a post, with the deliveries that this has changed, and announces the post.
func SaveRouting(ctx context.Context, tx *changelog.Tx, post *pb.Item, changed ...*pb.MemberDelivery) error {
	err := tx.Exec(ctx, `UPDATE posts SET unrouted = 0, routing = ? WHERE room_id = ? AND cursor = ?`,
		sqlite.Proto{Message: post.GetPost().GetRouting()}, RoomOf(post), post.GetSequence())
	if err != nil {
		return err
	}
	return SaveDeliveries(ctx, tx, post, changed...)
}

// SaveDeliveries stores some deliveries of a post that was read in this transaction, and announces the post.
func SaveDeliveries(ctx context.Context, tx *changelog.Tx, post *pb.Item, changed ...*pb.MemberDelivery) error {
	announce(tx, post, false)
	return saveDeliveries(ctx, tx, post, changed)
}

func saveDeliveries(ctx context.Context, tx *changelog.Tx, post *pb.Item, changed []*pb.MemberDelivery) error {
	for _, delivery := range changed {
		err := tx.Exec(ctx, `INSERT OR REPLACE INTO post_deliveries VALUES (?, ?, ?, ?)`,
			RoomOf(post), post.GetSequence(), slices.Index(post.GetPost().GetDeliveries(), delivery), sqlite.Proto{Message: delivery})
		if err != nil {
			return err
		}
	}
	return nil
}

func change(roomID string, item *pb.Item, created bool) *pb.Change {
	return &pb.Change{Change: &pb.Change_RoomItem{RoomItem: &pb.RoomItem{RoomId: roomID, Item: item, Created: created}}}
}

// announce gives watchers the whole post, and stores only the parts that change.
func announce(tx *changelog.Tx, post *pb.Item, created bool) {
	state := &pb.Post{Routing: post.GetPost().GetRouting(), Deliveries: post.GetPost().GetDeliveries()}
	tx.AnnounceInPart(change(RoomOf(post), post, created), change(RoomOf(post), &pb.Item{Id: post.GetId(), Post: state}, created))
	tx.Changed(event.ChangeKind, RoomOf(post))
}

// CompleteChange puts the rest of a post back into a change that announce has stored.
func CompleteChange(ctx context.Context, db sqlite.Querier, stored *pb.Change) error {
	part := stored.GetRoomItem().GetItem()
	if part.GetPost() == nil {
		return nil
	}
	post, err := sqlite.First(read(ctx, db, `id = ?`, part.GetId()))
	if post.GetPost() != nil { // Otherwise its room is gone for good.
		post.Post.Routing, post.Post.Deliveries = part.GetPost().GetRouting(), part.GetPost().GetDeliveries()
		stored.GetRoomItem().Item = post
	}
	return err
}

func cardEvent(card *pb.Card) *rp.Event {
	return &rp.Event{Id: card.GetId(), Type: event.Card, Sender: &pb.Identity{Id: card.GetBotId()}, Body: &rp.Event_Card{Card: card}}
}

// ShowCard puts a card of deliverd's in its room's timeline, or shows there that it has closed.
// Whichever news comes first, a card only moves on: from open to answered, and from either to withdrawn.
func ShowCard(ctx context.Context, tx *changelog.Tx, card *pb.Card) error {
	e, err := event.ByID(ctx, tx, card.GetId())
	isNew, isOpen := e == nil, card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN
	switch {
	case err != nil:
		return err
	case isNew:
		e = cardEvent(card)
		err = event.Append(ctx, tx, card.GetRoomId(), e)
	case card.GetStatus() <= e.GetCard().GetStatus():
		return nil
	default:
		err = event.CloseCard(ctx, tx, e, card)
	}
	item := itemOf(e)
	tx.Announce(change(card.GetRoomId(), item, isNew))
	tx.Changed(event.ChangeKind, card.GetRoomId())
	if isOpen {
		tx.Alert(changelog.AlertOf(item))
	}
	return err
}

// Import appends a post or a card from the past, unless it is there. It is no news, so nobody is told.
func Import(ctx context.Context, tx *changelog.Tx, roomID string, item *pb.Item) (added bool, err error) {
	if card := item.GetCard(); card != nil {
		err = event.Append(ctx, tx, roomID, cardEvent(card))
	} else {
		err = appendPost(ctx, tx, roomID, item)
	}
	if errors.Is(err, event.ErrDuplicate) {
		return false, nil
	}
	return err == nil, err
}
