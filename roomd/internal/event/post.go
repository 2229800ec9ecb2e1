package event

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/timeline/paging"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
)

// Timeline gives a room's posts, for reading.
func Timeline(db sqlite.Querier, roomID string) paging.Timeline {
	return paging.Timeline{DB: db, Column: "room_id", ID: roomID}
}

// RoomOf gives the id of a post's room.
func RoomOf(post *pb.Item) string { return post.GetPost().GetRoom().GetId() }

// DeliveryTo gives where a post stands with a member, or nil for one who was not in the room.
func DeliveryTo(post *pb.Item, botID string) *pb.MemberDelivery {
	for _, delivery := range post.GetPost().GetDeliveries() {
		if delivery.GetTarget() == botID {
			return delivery
		}
	}
	return nil
}

// AddPost appends a post and announces it. The post must not be modified afterwards.
func AddPost(ctx context.Context, tx *changelog.Tx, post *pb.Item) (err error) {
	post.At = timestamppb.Now()
	post.Sequence, err = add(ctx, tx, RoomOf(post), entry{id: post.GetId(), kind: typePost, senderID: post.GetSender().GetId(), body: post})
	if err != nil {
		return err
	}
	if announce(tx, post, true); IsGuestsRoom(RoomOf(post)) {
		return nil
	}
	if slices.Contains(post.GetPost().GetMentions(), speaker.Owner) {
		return addSignal(ctx, tx, post)
	}
	// Guests mostly talk among themselves, and can mention the owner.
	if sender := post.GetSender().GetId(); sender != speaker.Owner && sender != speaker.Scheduler && post.GetPost().GetGuest() == nil {
		tx.Alert(changelog.AlertOf(post))
	}
	return nil
}

// SavePost stores a changed post and announces it. The post must have been read in this transaction.
func SavePost(ctx context.Context, tx *changelog.Tx, post *pb.Item) error {
	unrouted := post.GetPost().GetRouting().GetStatus() == pb.RoutingStatus_ROUTING_STATUS_PENDING
	_, err := tx.ExecContext(ctx, `UPDATE events SET body = ?, unrouted = ? WHERE id = ?`, sqlite.Proto{Message: post}, unrouted, post.GetId())
	announce(tx, post, false)
	return err
}

func announce(tx *changelog.Tx, post *pb.Item, created bool) {
	tx.Announce(&pb.Change{Change: &pb.Change_RoomItem{RoomItem: &pb.RoomItem{RoomId: RoomOf(post), Item: post, Created: created}}})
	tx.Changed(ChangeKind, RoomOf(post))
}

// GetPost finds a post in any room. It fails with paging.CodeNotFound.
func GetPost(ctx context.Context, db sqlite.Querier, id string) (*pb.Item, error) {
	post, err := readPost(ctx, db, `events WHERE id = ? AND type = 'post'`, id)
	if err == nil && post == nil {
		err = fault.NotFound(paging.CodeNotFound, "No room has such a post.")
	}
	return post, err
}

// NextUnrouted gives a room's oldest post whose responders are still to be chosen, or nil.
func NextUnrouted(ctx context.Context, db sqlite.Querier, roomID string) (*pb.Item, error) {
	return readPost(ctx, db, `events INDEXED BY events_unrouted WHERE room_id = ? AND unrouted ORDER BY cursor LIMIT 1`, roomID)
}

// RoomsWithUnrouted lists the rooms that have such a post.
func RoomsWithUnrouted(ctx context.Context, db sqlite.Querier) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string], `SELECT DISTINCT room_id FROM events INDEXED BY events_unrouted WHERE unrouted`)
}

func readPost(ctx context.Context, db sqlite.Querier, from string, args ...any) (*pb.Item, error) {
	post := new(pb.Item)
	err := db.QueryRowContext(ctx, `SELECT body, cursor FROM `+from, args...).Scan(sqlite.Proto{Message: post}, &post.Sequence)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return post, err
}

// PostsBefore gives the posts just before one, oldest first. Cards are passed over.
func PostsBefore(ctx context.Context, db sqlite.Querier, post *pb.Item, limit int) ([]*pb.Item, error) {
	posts, err := sqlite.All(ctx, db, sqlite.Message[pb.Item], `SELECT body FROM events
		WHERE room_id = ? AND cursor < ? AND +type = 'post' ORDER BY cursor DESC LIMIT ?`, RoomOf(post), post.GetSequence(), limit)
	slices.Reverse(posts)
	return posts, err
}

// LastSpoke gives the cursor of a member's last post before the given one, or 0.
func LastSpoke(ctx context.Context, db sqlite.Querier, before *pb.Item, botID string) (cursor int64, err error) {
	err = db.QueryRowContext(ctx, `SELECT coalesce(max(cursor), 0) FROM events INDEXED BY posts_by_sender
		WHERE type = 'post' AND room_id = ? AND sender_id = ? AND cursor < ?`, RoomOf(before), botID, before.GetSequence()).Scan(&cursor)
	return cursor, err
}

// LastForOwner gives the id of the newest post by a bot or a guest, or "".
func LastForOwner(ctx context.Context, db sqlite.Querier, roomID string) (id string, err error) {
	if IsGuestsRoom(roomID) {
		return "", nil
	}
	err = db.QueryRowContext(ctx, `SELECT id FROM events INDEXED BY posts_for_owner
		WHERE room_id = ? AND type = 'post' AND sender_id NOT IN ('user', 'scheduler') ORDER BY cursor DESC LIMIT 1`, roomID).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return id, err
}
