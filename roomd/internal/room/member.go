package room

import (
	"context"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/manifest"
	"bellteam/roomd/internal/member"
)

func (r *Room) HasBot(botID string) bool { return slices.Contains(r.Profile.GetMemberIds(), botID) }

func (r *Room) local(kind member.Kind, id, role string, capabilities ...string) *member.Member {
	return &member.Member{RoomID: r.ID, ID: id, Kind: kind, Role: role, State: member.Active, Capabilities: capabilities}
}

func (r *Room) owner() *member.Member {
	return r.local(member.Owner, speaker.Owner, manifest.OwnerRole, member.ReceiveMessages, member.RequestActions)
}

// Bot gives the membership that a bot has while it is in the room.
func (r *Room) Bot(id string) *member.Member {
	if id == r.HostID {
		return r.local(member.Bot, id, r.Manifest.GetHost().GetRole(), member.ReceiveMessages)
	}
	return r.local(member.Bot, id, manifest.BotRole, member.ReceiveMessages, member.RequestActions)
}

// Locals gives the members that live on this server: the bots, after the owner unless a guest has opened the room.
func (r *Room) Locals() (members []*member.Member) {
	if !r.IsGuestRoom() {
		members = append(members, r.owner())
	}
	for _, id := range r.Profile.GetMemberIds() {
		members = append(members, r.Bot(id))
	}
	return members
}

// SyncBots logs the bots that have joined or left since the log last told. It compares, because room.json
// can also be edited by hand.
func (r *Room) SyncBots(ctx context.Context, tx *changelog.Tx) error {
	logged, err := member.Bots(ctx, tx, r.ID)
	for _, bot := range logged {
		if err == nil && !r.HasBot(bot.ID) {
			err = member.Leave(ctx, tx, bot, member.Left, true)
		}
	}
	for _, id := range r.Profile.GetMemberIds() {
		if err == nil && !slices.ContainsFunc(logged, func(bot *member.Member) bool { return bot.ID == id }) {
			err = member.Join(ctx, tx, r.Bot(id), true)
		}
	}
	return err
}

// Hear follows deliverd's log, and takes each deleted bot out of its rooms.
func (s *Store) Hear(ctx context.Context, seen *pb.WatchResponse) error {
	if seen.GetStart() == nil && seen.GetChange().GetChanged().GetKind() != pb.ChangeKind_CHANGE_KIND_TRASH {
		return nil
	}
	return s.dropDeletedBots(ctx)
}

// dropDeletedBots goes by the trash, and not by who cannot be found: a bot.json is also missing for a
// moment while some editors save it.
func (s *Store) dropDeletedBots(ctx context.Context) error {
	deleted, err := s.Directory.Deleted(ctx)
	if err != nil || len(deleted) == 0 {
		return err
	}
	rooms, err := s.List(ctx, "")
	for _, r := range rooms {
		if !slices.ContainsFunc(deleted, r.HasBot) {
			continue
		}
		if _, err := s.RemoveBots(ctx, r.ID, deleted...); err != nil && !IsUnusable(err) {
			return err
		}
	}
	return err
}

// RemoveBots takes bots out of a room, also out of an archived one.
func (s *Store) RemoveBots(ctx context.Context, id string, botIDs ...string) (*Room, error) {
	return s.Edit(ctx, id, func(profile *pb.RoomProfile) error {
		RemoveMembers(profile, botIDs...)
		return nil
	})
}

// Snapshot gives a room, and the owner and the bots in it as they are now. A member that is no bot, as after a
// slip in room.json, stays in, so that each post shows its failure.
func (s *Store) Snapshot(ctx context.Context, id string) (*Room, *pb.RoomSnapshot, error) {
	r, bots, missing, err := s.withBots(ctx, id)
	if len(missing) > 0 {
		// Hear may not have got to a bot that was deleted a moment ago.
		if err = s.dropDeletedBots(ctx); err == nil {
			r, bots, _, err = s.withBots(ctx, id)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	p := r.Profile
	snapshot := r.NewSnapshot()
	snapshot.Members = bots
	if i := slices.Index(p.GetMemberIds(), p.GetRepresentativeId()); i >= 0 {
		snapshot.Representative = bots[i]
	}
	snapshot.Owner, err = s.Directory.Owner(ctx)
	return r, snapshot, err
}

func (s *Store) withBots(ctx context.Context, id string) (r *Room, bots []*pb.Identity, missingIDs []string, err error) {
	if r, err = s.Get(ctx, id); err != nil {
		return nil, nil, nil, err
	}
	for _, botID := range r.Profile.GetMemberIds() {
		bot, err := s.Directory.Bot(ctx, botID)
		if fault.Is(err, directory.CodeBotNotFound) {
			missingIDs = append(missingIDs, botID)
		} else if err != nil {
			return nil, nil, nil, err
		}
		bots = append(bots, bot)
	}
	return r, bots, missingIDs, nil
}
