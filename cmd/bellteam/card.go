package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/content/naming"
	"bellteam/internal/content/text"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

type cardCommand struct {
	serverFlags

	List   cardListCommand   `cmd:"" default:"withargs" help:"List the cards that wait for you."`
	Show   cardShowCommand   `cmd:"" help:"Show a card whole, with the ways to answer it."`
	Allow  cardAllowCommand  `cmd:"" help:"Allow what a bot wants to do."`
	Deny   cardDenyCommand   `cmd:"" help:"Deny it, or refuse a secret."`
	Answer cardAnswerCommand `cmd:"" help:"Answer a question, or choose any card's option."`
	Secret cardSecretCommand `cmd:"" help:"Give the secret that a bot has asked for, from standard input."`
}

// shortIDLength is how much of a card's id is shown. No less is taken, so that a slip cannot answer another card.
const shortIDLength = 8

// shortID is the end of a card's id, since ids of one kind may begin alike.
func shortID(card *pb.Card) string { return card.GetId()[max(0, len(card.GetId())-shortIDLength):] }

func cardSummary(card *pb.Card) string {
	return brief(cmp.Or(card.GetSummary(), card.GetProposal().GetTitle()))
}

type cardListCommand struct{}

func (cardListCommand) Run(ctx context.Context, s *session) error {
	nameOf, err := s.botNames(ctx)
	if err != nil {
		return err
	}
	open := new(pb.ListCardsResponse)
	if err := s.get(ctx, "/api/cards", open); err != nil {
		return err
	}
	cards := table{{"CARD", "SINCE", "BOT", "KIND", "ABOUT"}}
	for _, card := range open.GetCards() {
		cards.add(shortID(card), when(card.GetAt()), nameOf(card.GetBotId()), wire.Name(card.GetKind()), cardSummary(card))
	}
	return s.print(&cards)
}

type cardArgument struct {
	Card string `arg:"" help:"The card's id, as 'bellteam cards' shows it."`
}

func (a cardArgument) find(ctx context.Context, s *session) (*pb.Card, error) {
	open := new(pb.ListCardsResponse)
	if err := s.Call(ctx, http.MethodGet, "/api/cards", nil, open); err != nil {
		return nil, err
	}
	switch found := naming.Matches(open.GetCards(), a.Card, func(card *pb.Card) []string { return []string{card.GetId(), shortID(card)} }); len(found) {
	case 0:
		return nil, fmt.Errorf("no card %q waits: it may have been answered or withdrawn, and `bellteam cards` lists those that do", a.Card)
	case 1:
		return found[0], nil
	default:
		return nil, fmt.Errorf("several cards have the id %q: `bellteam cards --json` has their whole ids", a.Card)
	}
}

func answerCard(ctx context.Context, s *session, card *pb.Card, answer api.Object) error {
	if card.GetKind() == pb.CardKind_CARD_KIND_SECRET {
		return fmt.Errorf("this card asks for a secret: give it with `bellteam card secret %s`", shortID(card))
	}
	answer["via"] = "cli"
	return s.change(ctx, http.MethodPost, api.Path("cards", card.GetId(), "answer"), answer)
}

type cardShowCommand struct{ cardArgument }

func (c *cardShowCommand) Run(ctx context.Context, s *session) error {
	card, err := c.find(ctx, s)
	if err != nil {
		return err
	}
	if s.json {
		return printJSON(card)
	}
	nameOf, err := s.botNames(ctx)
	if err != nil {
		return err
	}
	proposal, ways := card.GetProposal(), waysToAnswer(card)
	return s.print(facts(
		"Bot", nameOf(card.GetBotId()),
		"Kind", wire.Name(card.GetKind()),
		"Title", proposal.GetTitle(),
		"Reason", proposal.GetReason(),
		"Detail", proposal.GetDetail(),
		"Options", optionLines(card),
	) + "\n" + ways.String())
}

func optionLines(card *pb.Card) string {
	if slices.Contains(card.GetOptions(), "allow") && card.GetKind() != pb.CardKind_CARD_KIND_QUESTION {
		return ""
	}
	lines := slices.Clone(card.GetOptions())
	for i, note := range card.GetChoosing().GetOptionNotes() {
		if i < len(lines) && note != "" {
			lines[i] += " (" + note + ")"
		}
	}
	return strings.Join(lines, "\n")
}

// waysToAnswer are commands to copy, so they hold none of a bot's words.
func waysToAnswer(card *pb.Card) (ways table) {
	add := func(verb, rest, meaning string) {
		ways.add("bellteam card "+verb+" "+shortID(card)+" "+rest, "# "+meaning)
	}
	switch card.GetKind() {
	case pb.CardKind_CARD_KIND_SECRET:
		add("secret", "", "type it, or pipe it in")
		add("deny", "", "give none")
	case pb.CardKind_CARD_KIND_QUESTION, pb.CardKind_CARD_KIND_LOOP_BRAKE:
		if card.GetChoosing().GetMultiple() {
			add("answer", "OPTION...", "choose one or several")
		} else if len(card.GetOptions()) > 0 {
			add("answer", "OPTION", "choose one")
		}
		if card.GetChoosing().GetAllowOther() {
			add("answer", "TEXT", "in your own words")
		}
	default:
		add("allow", "", "this once")
		for _, offer := range card.GetOffers() {
			var rules []string
			for _, rule := range offer.GetRules() {
				kind, subject := describeRule(rule)
				rules = append(rules, kind+" "+subject)
			}
			add("allow", "--always "+offer.GetId(), "and from now on: "+strings.Join(rules, "; "))
		}
		add("deny", "[REASON]", "do not")
	}
	return ways
}

type cardAllowCommand struct {
	cardArgument

	Always string `aliases:"offer" placeholder:"OFFER" help:"Also add the rules of one of the card's offers: prefix, edits, commits or tool."`
}

func (c *cardAllowCommand) Run(ctx context.Context, s *session) error {
	card, err := c.find(ctx, s)
	if err != nil {
		return err
	}
	return answerCard(ctx, s, card, api.Object{"choice": "allow", "offer": c.Always})
}

type cardDenyCommand struct {
	cardArgument

	Words  []string `arg:"" optional:"" name:"reason" help:"Why, or what to do instead. The bot reads it."`
	Reason string   `hidden:""`
}

func (c *cardDenyCommand) Run(ctx context.Context, s *session) error {
	card, err := c.find(ctx, s)
	if err != nil {
		return err
	}
	reason := strings.TrimSpace(c.Reason + " " + strings.Join(c.Words, " "))
	switch {
	case card.GetKind() != pb.CardKind_CARD_KIND_SECRET:
		return answerCard(ctx, s, card, api.Object{"choice": "deny", "reason": reason})
	case reason != "":
		return errors.New("a refused secret takes no reason: leave it out, and tell the bot with `bellteam send`")
	default:
		return s.change(ctx, http.MethodPost, api.Path("secret-requests", card.GetId(), "cancel"), nil)
	}
}

type cardAnswerCommand struct {
	cardArgument

	Answer []string `arg:"" help:"An option, several where the card allows that, or your own words."`
}

func (c *cardAnswerCommand) Run(ctx context.Context, s *session) error {
	card, err := c.find(ctx, s)
	if err != nil {
		return err
	}
	optionsFor := func(typed string) []string {
		return naming.Matches(card.GetOptions(), typed, func(option string) []string { return []string{option} })
	}
	words := strings.Join(c.Answer, " ")
	if found := optionsFor(words); len(found) == 1 {
		return answerCard(ctx, s, card, api.Object{"choice": found[0]})
	}
	var chosen []string
	for _, typed := range c.Answer {
		if found := optionsFor(typed); len(found) == 1 {
			chosen = append(chosen, found[0])
		}
	}
	switch {
	case card.GetChoosing().GetMultiple() && len(chosen) == len(c.Answer):
		words = strings.Join(chosen, ", ")
	case !card.GetChoosing().GetAllowOther() && len(card.GetOptions()) > 0:
		return fmt.Errorf("answer with one of the card's options: %s", text.OneLine(strings.Join(card.GetOptions(), ", ")))
	}
	return answerCard(ctx, s, card, api.Object{"text": words})
}

type cardSecretCommand struct{ cardArgument }

func (c *cardSecretCommand) Run(ctx context.Context, s *session) error {
	card, err := c.find(ctx, s)
	if err != nil {
		return err
	}
	if card.GetKind() != pb.CardKind_CARD_KIND_SECRET {
		return fmt.Errorf("this card asks for no secret: see `bellteam card show %s`", shortID(card))
	}
	secret, err := readSecret(cardSummary(card))
	if err != nil {
		return err
	}
	return s.change(ctx, http.MethodPost, api.Path("secret-requests", card.GetId(), "submit"), api.Object{"value": secret})
}
