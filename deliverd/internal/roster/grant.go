package roster

import (
	"cmp"
	"context"

	"github.com/aymanbagabas/go-udiff"
	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/accesslog"
	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/owner"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// SetBotGrants saves the grants. A CLI gets its MCP servers as it starts, so one that runs is outdated.
func (s Service) SetBotGrants(ctx context.Context, request *pb.SetBotGrantsRequest) (*pb.SetBotGrantsResponse, error) {
	id, grants := request.GetBotId(), cmp.Or(request.GetGrants(), new(pb.Grants))
	before, err := s.Bots.Get(ctx, id)
	if err != nil || proto.Equal(before.GetGrants(), grants) {
		return &pb.SetBotGrantsResponse{Grants: grants}, err
	}
	defer s.Dispatcher.Wake(id)
	return &pb.SetBotGrantsResponse{Grants: grants}, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		change := &pb.AccessChange{Right: pb.Right_RIGHT_RULES, Granted: grants.GetUserRules(), BotId: id}
		return cmp.Or(s.Bots.SetGrants(ctx, tx, id, grants), accesslog.Record(ctx, tx, change), delivery.OutdateBot(ctx, tx, id))
	})
}

// GuardedOwner serves OwnerService, and lets only a bot with the grant replace the user rules.
type GuardedOwner struct {
	*owner.Service
	Cards card.Service
}

// SetUserRules asks the owner first, since the rules steer every other bot.
func (g GuardedOwner) SetUserRules(ctx context.Context, request *pb.SetUserRulesRequest) (*pb.SetUserRulesResponse, error) {
	if caller := rpc.PrincipalOf(ctx); caller.IsBot() {
		if err := g.admit(ctx, caller.BotID, request); err != nil {
			return nil, err
		}
	}
	return g.Service.SetUserRules(ctx, request)
}

func (g GuardedOwner) admit(ctx context.Context, botID string, request *pb.SetUserRulesRequest) error {
	editor, err := g.Cards.Bots.Get(ctx, botID)
	if err != nil {
		return err
	}
	if !editor.GetGrants().GetUserRules() {
		return fault.Forbidden("USER_RULES_NOT_GRANTED",
			"The owner has not let you change the user rules. Suggest the change to the owner instead.")
	}
	after, err := owner.CheckRules(request)
	if err != nil {
		return err
	}
	before, err := g.Rules(ctx)
	if err != nil {
		return err
	}
	// The owner may edit the rules while the card waits.
	request.EditBase = &pb.EditBase{Base: wire.JSON(map[string]string{"text": before})}
	return g.Cards.Consent(ctx, &pb.Proposal{
		LeavesSandbox: true,
		Title:         "update_user_rules",
		Format:        pb.DetailFormat_DETAIL_FORMAT_DIFF,
		Detail:        udiff.Unified("user-rules.md", "user-rules.md", before, after),
	})
}
