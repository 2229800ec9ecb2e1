package roster

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/bot"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

func isFallbacksField(name string) bool { return name == "fallbacks" }

// updateWithFallbacks saves nothing unless both the fallbacks and the rest of the update are good.
func (s Service) updateWithFallbacks(ctx context.Context, request *pb.UpdateBotRequest) (*pb.UpdateBotResponse, error) {
	if rpc.PrincipalOf(ctx).IsBot() {
		return nil, fault.Forbidden(bot.CodeFallbacksInvalid, "Only the owner can change a bot's fallbacks.")
	}
	target, err := s.Bots.Get(ctx, request.GetBotId())
	if err != nil {
		return nil, err
	}
	if err := s.Bots.CheckFallbacks(ctx, target, request.GetFallbacks()); err != nil {
		return nil, err
	}
	rest := proto.CloneOf(request)
	rest.UpdateMask.Paths = slices.DeleteFunc(rest.GetUpdateMask().GetPaths(), isFallbacksField)
	response, err := s.UpdateBot(ctx, rest)
	if err != nil {
		return nil, err
	}
	response.Bot.Fallbacks = request.GetFallbacks()
	return response, s.Bots.SetFallbacks(ctx, target.GetId(), request.GetFallbacks())
}
