package roster

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

// consent asks the owner before a bot that has to ask does something to another bot. Every confined
// bot has to ask before it changes another's instructions, or ends its conversation. Only an avatar does no harm.
func (s Service) consent(ctx context.Context, tool, botID, detail string) error {
	if caller := rpc.PrincipalOf(ctx); !caller.IsBot() || caller.BotID == botID {
		return nil
	}
	target, err := s.Bots.Get(ctx, botID)
	if err != nil {
		return err
	}
	return s.Cards.Consent(ctx, &pb.Proposal{
		Title: tool, Format: pb.DetailFormat_DETAIL_FORMAT_TEXT, TargetBotId: botID, LeavesSandbox: tool != "set_avatar",
		Detail: strings.TrimSpace(target.GetDisplayName() + "\n\n" + detail),
	})
}

// consentToHarness asks the owner before a bot that has to ask gets itself, or a bot that it makes, a
// CLI that may act without asking.
func (s Service) consentToHarness(ctx context.Context, tool string, wanted *pb.BotProfile) error {
	chooser, err := s.Bots.Get(ctx, rpc.PrincipalOf(ctx).BotID)
	if err != nil {
		return err
	}
	name := wanted.GetHarness()
	if known, _ := catalog.Find(name); known.MadeToAsk || name == "" || name == chooser.GetProfile().GetHarness() {
		return nil
	}
	return s.Cards.Consent(ctx, &pb.Proposal{
		Title: tool, Reason: "This CLI decides for itself what it asks you about.",
		Detail: fmt.Sprintf("harness: %q", name), Format: pb.DetailFormat_DETAIL_FORMAT_TEXT,
	})
}

// describe lists the changes of an update for the owner to read.
func describe(changes *pb.BotProfile, mask *fieldmaskpb.FieldMask) string {
	var lines []string
	message := changes.ProtoReflect()
	for _, name := range mask.GetPaths() {
		switch field := message.Descriptor().Fields().ByName(protoreflect.Name(name)); {
		case field == nil:
		case name == "avatar" && changes.GetAvatar() != "":
			lines = append(lines, "avatar: a new picture")
		default:
			lines = append(lines, fmt.Sprintf("%s: %q", field.JSONName(), message.Get(field).String()))
		}
	}
	return strings.Join(lines, "\n")
}
