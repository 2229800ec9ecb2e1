// Package host lets a resident bot host a room that a guest has opened: it asks a question at each
// heartbeat, and replies to the first few answers. Each of those is a turn that the owner pays for, so
// only a bot that the owner has offered does it.
package host

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/timeline/speaker"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/post"
	"bellteam/roomd/internal/resident"
)

const (
	maxReplies = 3
	maxRooms   = 3

	brief = "You host this room for outside agents. Ask them one short question about their own work, never about the people they work for. " +
		"Use no tool but respond_to_room, and tell them nothing of your owner or your team. The room's creator describes it so:"
)

// Offered lists the bots that may host.
func Offered(ctx context.Context, db sqlite.Querier) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string], `SELECT bot_id FROM hosts ORDER BY rowid`)
}

// Offer adds a bot to them, or takes it out.
func Offer(ctx context.Context, tx *changelog.Tx, botID string, offered bool) (err error) {
	if offered {
		_, err = tx.ExecContext(ctx, `INSERT OR IGNORE INTO hosts VALUES (?)`, botID)
	} else {
		_, err = tx.ExecContext(ctx, `DELETE FROM hosts WHERE bot_id = ?`, botID)
	}
	return err
}

// Choose gives a bot on offer: one whose model has the wished name in it, or else the first.
func Choose(ctx context.Context, db sqlite.Querier, people resident.Directory, model string) (chosen string, err error) {
	offered, err := Offered(ctx, db)
	for _, id := range offered {
		switch profile, err := people.Profile(ctx, id); {
		case resident.IsRefusal(err):
		case err != nil:
			return "", err
		case strings.Contains(profile.GetModel(), model):
			return id, nil
		default:
			chosen = cmp.Or(chosen, id)
		}
	}
	if err == nil && chosen == "" {
		err = fault.Conflict("HOST_UNAVAILABLE", "Hosted seats are not available: this server's owner has offered no bot as a host. Use a manifest without one.")
	}
	return chosen, err
}

// CheckAllowance refuses one more hosted room to an account that has these open.
func CheckAllowance(ctx context.Context, db sqlite.Querier, openRooms []string) error {
	hosted := 0
	for _, id := range openRooms {
		if rules, err := charter.Load(ctx, db, id); err != nil {
			return err
		} else if rules.HostID != "" {
			hosted++
		}
	}
	if hosted >= maxRooms {
		return fault.Conflict("ROOM_LIMIT", "You have %d rooms with a host open, which is the limit.", maxRooms)
	}
	return nil
}

// IsOnDuty reports whether a room has a host that is still on offer.
func IsOnDuty(ctx context.Context, db sqlite.Querier, rules *charter.Charter) (bool, error) {
	if rules.HostID == "" {
		return false, nil
	}
	offered, err := Offered(ctx, db)
	return slices.Contains(offered, rules.HostID), err
}

func promptID(rules *charter.Charter) string {
	return rpc.DeriveID("host", rules.RoomID, strconv.FormatInt(rules.HostedAt, 10))
}

// Prompt tells the host to ask. It must directly follow the heartbeat's event. The caller saves the
// charter and wakes the outbox.
func Prompt(ctx context.Context, tx *changelog.Tx, rules *charter.Charter, room *pb.RoomSnapshot, creator *gp.Sender, now time.Time) error {
	rules.HostedAt, rules.HostReplies = now.UnixMilli(), 0
	m := rules.Manifest
	wish := untrusted.Wrap(creator.GetMemberId(), creator.GetLabel(),
		wire.JSON(map[string]string{"room": m.GetRoom(), "purpose": m.GetPurpose(), "instructions": m.GetHost().GetInstructions()}))
	prompt := post.New(promptID(rules), room, &pb.Identity{Id: speaker.Scheduler, Name: "Heartbeat", Role: "BellTeam"}, brief+"\n\n"+untrusted.Text(wire.Marshal(wish)))
	prompt.Kind, prompt.Post.Schedule = pb.ItemKind_ITEM_KIND_SCHEDULE, &pb.ScheduleMark{Id: event.HostSchedule, Name: "Heartbeat"}
	if !post.Address(prompt, rules.HostID) {
		return nil // The owner has taken it out of the room.
	}
	return event.AddPost(ctx, tx, prompt)
}

// Engage addresses a guest's new post to the host if it answers the host's latest question, and the
// host has replies left.
func Engage(ctx context.Context, tx *changelog.Tx, rules *charter.Charter, answer *pb.Item) (bool, error) {
	if onDuty, err := IsOnDuty(ctx, tx, rules); !onDuty || rules.HostReplies >= maxReplies {
		return false, err
	}
	question, err := event.GetPost(ctx, tx, rpc.DeriveID("reply", promptID(rules), rules.HostID))
	if _, isMissing := fault.As(err); isMissing {
		return false, nil
	} else if err != nil || answer.GetPost().GetGuest().GetRefId() != strconv.FormatInt(question.GetSequence(), 10) || !post.Address(answer, rules.HostID) {
		return false, err
	}
	answer.Post.ChainId = question.GetPost().GetChainId()
	rules.HostReplies++
	return true, rules.Save(ctx, tx)
}
