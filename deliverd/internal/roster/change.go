package roster

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/prompt"
	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// CreateBot makes a bot. One made by a bot that has to ask has to ask too.
func (s Service) CreateBot(ctx context.Context, request *pb.CreateBotRequest) (*pb.CreateBotResponse, error) {
	profile := cmp.Or(request.GetProfile(), new(pb.BotProfile))
	if caller := rpc.PrincipalOf(ctx); caller.IsBot() {
		maker, err := s.Bots.Get(ctx, caller.BotID)
		if err != nil {
			return nil, err
		}
		profile.Permissions = s.Bots.DefaultPermissions
		if maker.GetProfile().GetPermissions() == pb.Permissions_PERMISSIONS_ASK {
			profile.Permissions = pb.Permissions_PERMISSIONS_ASK
		}
		if err := s.consentToHarness(ctx, "create_bot", profile); err != nil {
			return nil, err
		}
	}
	created, err := s.Bots.Create(ctx, bot.NewID(ctx), profile)
	if err != nil {
		return nil, err
	}
	return &pb.CreateBotResponse{Bot: created}, cmp.Or(s.Log.Explain(prompt.WriteFolder(created)), s.complete(created))
}

// UpdateBot saves a change, and leaves it to the bot's lane to apply it.
func (s Service) UpdateBot(ctx context.Context, request *pb.UpdateBotRequest) (*pb.UpdateBotResponse, error) {
	id, changes := request.GetBotId(), cmp.Or(request.GetProfile(), new(pb.BotProfile))
	if rpc.PrincipalOf(ctx).IsBot() && changes.GetPermissions() != pb.Permissions_PERMISSIONS_UNSPECIFIED {
		return nil, fault.Forbidden("BOT_PERMISSIONS_INVALID", "Only the owner can change a bot's permissions.")
	}
	if slices.ContainsFunc(request.GetUpdateMask().GetPaths(), isFallbacksField) {
		return s.updateWithFallbacks(ctx, request)
	}
	if changesAccess(request) {
		return s.updateWithAccess(ctx, request)
	}
	if err := s.consent(ctx, "update_bot", id, describe(changes, request.GetUpdateMask())); err != nil {
		return nil, err
	}
	if rpc.PrincipalOf(ctx).BotID == id {
		if err := s.consentToHarness(ctx, "update_bot", changes); err != nil {
			return nil, err
		}
	}
	return s.update(ctx, id, changes, request.GetUpdateMask(), request.GetEditBase())
}

func (s Service) update(
	ctx context.Context, id string, changes *pb.BotProfile, mask *fieldmaskpb.FieldMask, from *pb.EditBase,
) (*pb.UpdateBotResponse, error) {
	before, after, err := s.Bots.Update(ctx, id, changes, mask, from)
	if err != nil {
		return nil, err
	}
	was, is := before.GetProfile(), after.GetProfile()
	response := &pb.UpdateBotResponse{
		Bot:            after,
		HarnessChanged: was.GetHarness() != is.GetHarness(),
		ConfigurationChanged: was.GetModel() != is.GetModel() || was.GetReasoningEffort() != is.GetReasoningEffort() ||
			was.GetPermissions() != is.GetPermissions(),
	}
	response.Applying = (response.GetHarnessChanged() || response.GetConfigurationChanged()) && s.Dispatcher.Seat(id) != nil
	s.Dispatcher.Wake(id)
	return response, cmp.Or(s.Log.Explain(prompt.WriteFolder(after)), s.complete(after))
}

func (s Service) SetBotAvatar(ctx context.Context, request *pb.SetBotAvatarRequest) (*pb.SetBotAvatarResponse, error) {
	file, err := picture.FromBot(ctx, s.Runner, request.GetPath())
	if err != nil {
		return nil, err
	}
	avatar, err := picture.DataURL(file)
	if err != nil {
		return nil, fault.Invalid("BOT_AVATAR_INVALID", "%s", fault.From(err).Message)
	}
	if err := s.consent(ctx, "set_avatar", request.GetBotId(), "avatar: "+file.GetName()); err != nil {
		return nil, err
	}
	updated, err := s.update(ctx, request.GetBotId(), &pb.BotProfile{Avatar: avatar},
		&fieldmaskpb.FieldMask{Paths: []string{"avatar"}}, nil)
	return &pb.SetBotAvatarResponse{Bot: updated.GetBot()}, err
}

// RestartBot begins a new conversation after the current work.
func (s Service) RestartBot(ctx context.Context, request *pb.RestartBotRequest) (*pb.RestartBotResponse, error) {
	id := request.GetBotId()
	if _, err := s.Bots.Get(ctx, id); err != nil {
		return nil, err
	}
	if err := s.consent(ctx, "restart_session", id, ""); err != nil {
		return nil, err
	}
	seatID := request.GetSeatId()
	if caller := rpc.PrincipalOf(ctx); caller.BotID == id {
		seatID = cmp.Or(seatID, caller.SeatID)
	}
	return &pb.RestartBotResponse{Restarting: id}, s.Dispatcher.Restart(ctx, id, cmp.Or(seatID, id))
}

// DeleteBot hides a bot, and leaves it to its lane to close the seat and move the folder.
func (s Service) DeleteBot(ctx context.Context, request *pb.DeleteBotRequest) (*pb.DeleteBotResponse, error) {
	id := request.GetBotId()
	if err := s.consent(ctx, "delete_bot", id, ""); err != nil {
		return nil, err
	}
	if err := s.Bots.Delete(ctx, id); err != nil {
		return nil, err
	}
	defer s.Dispatcher.Wake(id)
	// Its lane does this too, but may be stuck at a CLI for minutes.
	return &pb.DeleteBotResponse{Deleting: id}, s.Dispatcher.WithdrawCardsIfGone(ctx, id)
}

func (s Service) RestoreBot(ctx context.Context, request *pb.RestoreBotRequest) (*pb.RestoreBotResponse, error) {
	if err := s.Bots.Restore(ctx, request.GetBotId()); err != nil {
		return nil, err
	}
	if err := s.Log.Write(ctx, func(tx *changelog.Tx) error { return card.ReopenOfBot(ctx, tx, request.GetBotId()) }); err != nil {
		return nil, err
	}
	restored, err := s.GetBot(ctx, &pb.GetBotRequest{BotId: request.GetBotId()})
	return &pb.RestoreBotResponse{Bot: restored.GetBot()}, err
}
