package card

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/rule"
	"bellteam/internal/content/text"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

const maxSummary = 200

// ForAction makes the approval for what a bot asks, with the rules that it offers. The action may be nil.
func ForAction(id, botID string, proposal *pb.Proposal, action *pb.Action) *pb.Card {
	card := Approval(id, botID, proposal)
	card.Action, card.CallId, card.Offers = action, action.GetCallId(), rule.Offers(action)
	var names []string
	for _, path := range slices.Concat(action.GetEdited(), action.GetRead()) {
		names = append(names, filepath.Base(path))
	}
	summary := cmp.Or(rule.Unwrapped(action.GetCommand()), strings.Join(names, ", "), action.GetTool())
	card.Summary = text.Cut(text.OneLine(summary), maxSummary)
	return card
}

// Rules serves RuleService.
type Rules struct {
	Cards Service
}

func (r Rules) ListRules(ctx context.Context, request *pb.ListRulesRequest) (*pb.ListRulesResponse, error) {
	if _, err := r.Cards.Bots.Get(ctx, request.GetBotId()); err != nil {
		return nil, err
	}
	rules, err := rule.List(ctx, r.Cards.Log, request.GetBotId())
	return &pb.ListRulesResponse{Rules: rules}, err
}

func (r Rules) AddRule(ctx context.Context, request *pb.AddRuleRequest) (*pb.AddRuleResponse, error) {
	if _, err := r.Cards.Bots.Get(ctx, request.GetBotId()); err != nil {
		return nil, err
	}
	added, err := rule.New(request.GetPrefix(), request.GetTool())
	if err != nil {
		return nil, err
	}
	return &pb.AddRuleResponse{Rule: added}, r.Cards.Log.Write(ctx, func(tx *changelog.Tx) error {
		if err := rule.Add(ctx, tx, request.GetBotId(), added); err != nil {
			return err
		}
		return allowCovered(ctx, tx, request.GetBotId(), "")
	})
}

func (r Rules) DeleteRule(ctx context.Context, request *pb.DeleteRuleRequest) (*pb.DeleteRuleResponse, error) {
	if _, err := r.Cards.Bots.Get(ctx, request.GetBotId()); err != nil {
		return nil, err
	}
	return &pb.DeleteRuleResponse{}, r.Cards.Log.Write(ctx, func(tx *changelog.Tx) error {
		return rule.Delete(ctx, tx, request.GetBotId(), request.GetRuleId())
	})
}

var serverGone = &pb.Fault{Code: "CARD_SERVER_GONE", Message: "The MCP server was removed or replaced."}

// ForgetServer revokes a bot's rules for an MCP server and closes its open cards, so that nothing which was meant for
// it goes to another server under its name.
func ForgetServer(ctx context.Context, tx *changelog.Tx, botID, server string) error {
	open, err := openWhere(ctx, tx, `bot_id = ?`, botID)
	for _, card := range open {
		if err == nil && card.GetProposal().GetMcpServer() == server {
			err = withdraw(ctx, tx, serverGone, card)
		}
	}
	return cmp.Or(err, rule.ForgetServer(ctx, tx, botID, server))
}

// offerOf gives nil for an id that the card does not offer.
func offerOf(card *pb.Card, id string) *pb.RuleOffer {
	for _, offer := range card.GetOffers() {
		if offer.GetId() == id {
			return offer
		}
	}
	return nil
}

// takeOffer adds the rules that the owner has chosen on a card.
func takeOffer(ctx context.Context, tx *changelog.Tx, card *pb.Card) error {
	for _, offered := range offerOf(card, card.GetOffer()).GetRules() {
		if err := rule.Add(ctx, tx, card.GetBotId(), proto.CloneOf(offered)); err != nil {
			return err
		}
	}
	return allowCovered(ctx, tx, card.GetBotId(), card.GetId())
}

// allowCovered allows the open cards of a bot that its rules now cover, but for the one that is being answered.
func allowCovered(ctx context.Context, tx *changelog.Tx, botID, exceptID string) error {
	rules, err := rule.List(ctx, tx, botID)
	if err != nil {
		return err
	}
	return allowWaiting(ctx, tx, botID, func(other *pb.Card) bool {
		return other.GetId() != exceptID && rule.Allows(rules, other.GetAction())
	})
}
