package report

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/jev"
	"bellteam/internal/settings"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// A turn has left something out when Jev's probability for either question is below its threshold.
	outcomeThreshold   = 0.35
	substanceThreshold = 0.5
	// maxState is the characters of all texts together, which keeps a request within Jev's 32k tokens.
	maxState = 24_000
)

// The questions are in English, which Jev knows best. The conversation goes as it was written.
var questions = jev.Questions{
	"outcome": jev.YesNo(
		"A bot wrote member_messages to its colleagues; its owner saw only owner_view. Does owner_view convey the answers, results, conclusions, decisions and requests in member_messages?",
		"the owner can tell what was answered, decided or asked for", "something of that appears only in member_messages"),
	"substance": jev.YesNo(
		"Does owner_view.final_message say something concrete by itself?",
		"it states a fact, result, decision or question", "it is empty, or only says that something was sent, noted or done"),
}

type state struct {
	OwnerView struct {
		ProgressNotes   []string `json:"progress_notes"`
		MessagesToOwner []string `json:"messages_to_owner"`
		FinalMessage    string   `json:"final_message"`
	} `json:"owner_view"`
	MemberMessages []memberMessage `json:"member_messages"`
}

type memberMessage struct {
	To   string `json:"to"`
	Text string `json:"text"`
}

// Run has Jev judge the turns that wait, also those of an earlier deliverd, until ctx ends.
func (c *Checker) Run(ctx context.Context) error {
	for {
		if err := c.judgeAll(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("check turn reports", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-c.due:
		}
	}
}

func (c *Checker) judgeAll(ctx context.Context) error {
	var checks []check
	// A plain read could come before the commit of the transaction that signalled due.
	err := c.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		checks, err = sqlite.All(ctx, tx, func(rows *sql.Rows) (turn check, err error) {
			err = rows.Scan(&turn.turnID, &turn.botID, &turn.chainID, &turn.itemsAfter, &turn.itemsThrough)
			return turn, err
		}, `SELECT turn_id, bot_id, chain_id, items_after, items_through FROM report_checks ORDER BY rowid`)
		return err
	})
	for _, turn := range checks {
		if err == nil {
			err = c.settle(ctx, turn)
		}
	}
	return err
}

// settle ends a check. If Jev fails, the bot is left alone.
func (c *Checker) settle(ctx context.Context, turn check) error {
	leftOut, err := c.judge(ctx, turn)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		slog.Warn("a turn's report could not be judged", "bot", turn.botID, "code", fault.From(err).Code)
	}
	return c.Log.Write(ctx, func(tx *changelog.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM report_checks WHERE turn_id = ?`, turn.turnID); err != nil || len(leftOut) == 0 {
			return err
		}
		return remind(ctx, tx, turn, fmt.Sprintf(
			"In your last turn you told %s something that the owner has not heard. Tell the owner now, briefly and in your own words.",
			strings.Join(leftOut, " and ")))
	})
}

// judge names the members who were told something that the owner was not.
func (c *Checker) judge(ctx context.Context, turn check) (members []string, err error) {
	feature, err := c.Settings.Get(settings.Routing)
	if err != nil || !feature.Enabled {
		return nil, err
	}
	items, err := timeline.Of(c.Log, turn.botID).Between(ctx, turn.itemsAfter, turn.itemsThrough)
	if err != nil {
		return nil, err
	}
	seen := describe(items)
	answers, err := c.Jev.Ask(ctx, feature.Values[settings.RoutingKey], seen, questions)
	if err != nil || (answers["outcome"].Probability >= outcomeThreshold && answers["substance"].Probability >= substanceThreshold) {
		return nil, err
	}
	for _, sent := range seen.MemberMessages {
		if !slices.Contains(members, sent.To) {
			members = append(members, sent.To)
		}
	}
	return members, nil
}

func describe(items []*pb.Item) (s state) {
	view := &s.OwnerView
	for _, item := range items {
		said := text.Cut(item.GetMessage(), maxState/(len(items)+1))
		switch {
		case tellsMember(item):
			s.MemberMessages = append(s.MemberMessages, memberMessage{item.GetPeerName(), said})
		case !tellsOwner(item):
		case item.GetKind() != pb.ItemKind_ITEM_KIND_INTERIM:
			view.MessagesToOwner, view.FinalMessage = append(view.MessagesToOwner, said), said
		case len(item.GetAnswers()) > 0:
			view.FinalMessage = said
		default:
			view.ProgressNotes = append(view.ProgressNotes, said)
		}
	}
	return s
}
