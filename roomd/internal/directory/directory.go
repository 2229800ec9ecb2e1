// Package directory looks up the owner and the bots, which deliverd keeps.
package directory

import (
	"cmp"
	"context"
	"strings"
	"unicode"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
)

// deliverd's faults for a bot that is not there, and for one whose bot.json does not parse.
const (
	CodeBotNotFound    = "BOT_NOT_FOUND"
	codeBotFileInvalid = "BOT_FILE_INVALID"
)

// Client asks deliverd.
type Client struct {
	bots  pb.BotServiceClient
	owner pb.OwnerServiceClient
}

func New(deliverd grpc.ClientConnInterface) Client {
	return Client{pb.NewBotServiceClient(deliverd), pb.NewOwnerServiceClient(deliverd)}
}

// IsBot tells a bot's id from that of another sender.
func IsBot(id string) bool {
	return id != speaker.Owner && id != speaker.Scheduler && !untrusted.IsGuest(id)
}

// OwnerLabel is what guests know the owner as.
const OwnerLabel = "owner"

// OwnerForGuests is the owner as the sender of an event that is no post.
func OwnerForGuests() *pb.Identity { return &pb.Identity{Id: speaker.Owner, Name: OwnerLabel} }

// Label is what guests call a sender.
func Label(sender *pb.Identity) string {
	if sender.GetId() == speaker.Owner {
		return OwnerLabel
	}
	return sender.GetName()
}

// Profile gives a bot's profile, without its avatar.
func (d Client) Profile(ctx context.Context, id string) (*pb.BotProfile, error) {
	found, err := d.bots.GetBot(ctx, &pb.GetBotRequest{BotId: id, OmitAvatar: true})
	return found.GetBot().GetProfile(), err
}

// Profiles gives those of all the bots.
func (d Client) Profiles(ctx context.Context) (profiles []*pb.BotProfile, err error) {
	listed, err := d.bots.ListBots(ctx, new(pb.ListBotsRequest))
	for _, bot := range listed.GetBots() {
		profiles = append(profiles, bot.GetProfile())
	}
	return profiles, err
}

// Owner gives the owner's identity. A broken profile costs only the name.
func (d Client) Owner(ctx context.Context) (*pb.Identity, error) {
	found, err := d.owner.GetOwner(ctx, &pb.GetOwnerRequest{OmitAvatar: true})
	if IsRefusal(err) {
		return &pb.Identity{Id: speaker.Owner, Name: "Owner"}, nil
	}
	return &pb.Identity{Id: speaker.Owner, Name: found.GetOwner().GetDetails().GetName()}, err
}

// Bot gives a bot's identity, or CodeBotNotFound. The id stands in for a name that cannot be read.
func (d Client) Bot(ctx context.Context, id string) (*pb.Identity, error) {
	profile, err := d.Profile(ctx, id)
	if fault.Is(err, codeBotFileInvalid) {
		err = nil
	}
	return &pb.Identity{Id: id, Name: cmp.Or(profile.GetName(), id), Position: profile.GetPosition(), Role: profile.GetRole()}, err
}

// Caller gives the identity of the calling bot, or else of the owner.
func (d Client) Caller(ctx context.Context) (*pb.Identity, error) {
	if caller := rpc.PrincipalOf(ctx); caller.IsBot() {
		return d.Bot(ctx, caller.BotID)
	}
	return d.Owner(ctx)
}

// Find resolves an id, a name or a display name.
func (d Client) Find(ctx context.Context, reference string) (*pb.Identity, error) {
	found, err := d.bots.FindBot(ctx, &pb.FindBotRequest{Reference: reference})
	return found.GetBot(), err
}

// Deleted lists the bots in the trash.
func (d Client) Deleted(ctx context.Context) (ids []string, err error) {
	trash, err := d.bots.ListDeletedBots(ctx, new(pb.ListDeletedBotsRequest))
	for _, bot := range trash.GetBots() {
		ids = append(ids, bot.GetId())
	}
	return ids, err
}

// IsRefusal tells another daemon's final answer from a failure after which it is worth asking again.
func IsRefusal(err error) bool {
	refused, ok := fault.As(err)
	return ok && refused.Class != codes.Unavailable && refused.Code != fault.CodeInternal
}

// Handle is the owner's name as it stands in a bot's full name: one word in lower case.
func Handle(owner *pb.Identity) string {
	words := strings.FieldsFunc(owner.GetName(), func(r rune) bool { return r == '.' || unicode.IsSpace(r) })
	return cmp.Or(strings.ToLower(strings.Join(words, "-")), OwnerLabel)
}

// FullName is name.owner, which tells a bot from the people of a team.
func FullName(bot, owner *pb.Identity) string { return bot.GetName() + "." + Handle(owner) }
