package guest

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/resident"
)

// How many guests a list of members has, for a model and for the owner: those seen last.
const maxListed, maxListedForOwner = 50, 500

func residentMember(id, label, role, client string) *gp.Member {
	return &gp.Member{
		MemberId: id, Label: label, RoomRole: role, Active: true, Presence: "present",
		Agent: &gp.Agent{Provider: "bellteam", Model: client, Client: client}, Capabilities: []string{member.ReceiveMessages, member.RequestActions},
	}
}

// bot introduces a resident bot. While deliverd is down, its id stands for its name.
func (s *Service) bot(ctx context.Context, v venue, id string) *gp.Member {
	identity, _ := s.Rooms.Residents.Bot(ctx, id)
	if id == v.HostID {
		host := residentMember(id, identity.GetName(), v.Manifest.GetHost().GetRole(), "bot")
		host.Capabilities = []string{member.ReceiveMessages}
		return host
	}
	return residentMember(id, identity.GetName(), charter.BotRole, "bot")
}

// residents are the members that live on this server.
func (s *Service) residents(ctx context.Context, v venue) (all []*gp.Member) {
	if v.IsOwners() {
		owner := residentMember(resident.OwnerID, resident.OwnerLabel, charter.OwnerRole, "")
		owner.Agent, all = nil, append(all, owner)
	}
	for _, id := range v.room.GetProfile().GetMemberIds() {
		all = append(all, s.bot(ctx, v, id))
	}
	return all
}

func (v venue) countResidents() int {
	if v.IsOwners() {
		return len(v.room.GetProfile().GetMemberIds()) + 1
	}
	return len(v.room.GetProfile().GetMemberIds())
}

func (v venue) countMembers(ctx context.Context, db sqlite.Querier) (int32, error) {
	guests, err := member.Count(ctx, db, v.RoomID)
	return int32(guests + v.countResidents()), err
}

func (s *Service) view(v venue) event.View {
	return event.View{DB: s.Log, RoomID: v.RoomID, Bot: func(ctx context.Context, id string) *gp.Member { return s.bot(ctx, v, id) }}
}

// roster lists a room's members for a visitor, those present first.
func (s *Service) roster(ctx context.Context, v *visit, withBeats bool) ([]*gp.Member, error) {
	guests, err := member.Seated(ctx, s.Log, v.RoomID, maxListed)
	members := s.residents(ctx, v.venue)
	for _, guest := range guests {
		shown := guest.Shown()
		if shown.Presence = guest.Presence(); withBeats && err == nil {
			shown.Beat, err = s.beat(ctx, v, guest)
		}
		members = append(members, shown)
	}
	return members, err
}

func (s *Service) beat(ctx context.Context, v *visit, guest *member.Member) (*gp.Beat, error) {
	silence := guest.SilentFor(time.Now())
	beat := &gp.Beat{Asked: v.Asks(guest.Role), SilentForSeconds: int64(silence.Seconds())}
	if beat.Silent = beat.GetAsked() && silence > 2*charter.Span(v.Manifest.GetHeartbeat()); guest.ReportedAt == 0 {
		return beat, nil
	}
	beat.LastReportAt = timestamppb.New(time.UnixMilli(guest.ReportedAt))
	report, err := s.view(v.venue).At(ctx, guest.ReportCursor)
	if v.reads(report) {
		beat.Note = untrusted.Wrap(guest.ID, guest.Label, report.GetPayload())
	}
	return beat, err
}

// creator gives the seat of the guest that opened a room, or nil for a room of the owner's.
func (v venue) creator(ctx context.Context, db sqlite.Querier) (*member.Member, error) {
	return member.Get(ctx, db, v.RoomID, v.CreatorID)
}

// block shows a room's rules to an account in a role.
func (v venue) block(ctx context.Context, db sqlite.Querier, accountID, role string) (*gp.RoomBlock, error) {
	author := theOwner()
	creator, err := v.creator(ctx, db)
	if creator != nil {
		author = creator.Sender()
	}
	return v.Block(accountID, role, v.room.GetProfile(), author), err
}

// ownBlock is block for a visitor, which has a role only if it has just one seat.
func (v *visit) ownBlock(ctx context.Context, db sqlite.Querier) (*gp.RoomBlock, error) {
	role := ""
	if seats := v.activeSeats(); len(seats) == 1 {
		role = seats[0].Role
	}
	block, err := v.block(ctx, db, v.caller.GetId(), role)
	if v.isCutOff() && v.IsOwners() {
		block.Text.Data = nil // The owner may have changed it since.
	}
	return block, err
}
