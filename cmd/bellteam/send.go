package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/supervisor"
	pb "bellteam/proto/bellteam/v1"
)

type sendCommand struct {
	Bot  string   `arg:"" help:"The bot's id or name."`
	Text []string `arg:"" help:"The message, in one or several words. Put -- before one that starts with a dash."`
}

func (c *sendCommand) Run(ctx context.Context, root layout.Root) error {
	conn, err := connect(root, daemon.Deliverd)
	if err != nil {
		return err
	}
	defer conn.Close()
	found, err := pb.NewBotServiceClient(conn).FindBot(ctx, &pb.FindBotRequest{Reference: c.Bot})
	if err != nil {
		return err
	}
	position, err := endOfLog(ctx, conn)
	if err != nil {
		return err
	}
	exchange := exchange{messages: pb.NewMessageServiceClient(conn), botID: found.GetBot().GetId()}
	sent, err := exchange.messages.SendMessage(ctx, &pb.SendMessageRequest{
		Target:  exchange.botID,
		Message: strings.Join(c.Text, " "),
		Via:     "cli",
	})
	if err != nil {
		return err
	}
	exchange.id = sent.GetReceipt().GetDeliveryId()
	if reason := sent.GetReceipt().GetReason(); reason != "" {
		fmt.Fprintf(os.Stderr, "The message is saved, and waits: %s.\n", reason)
	}

	ctx, finish := context.WithCancelCause(ctx)
	go finishWithServer(ctx, root, finish)
	changelog.FollowRemote(ctx, conn, &position, func(change *pb.WatchResponse) error {
		if ctx.Err() == nil {
			if done, err := exchange.follow(ctx, change); done || err != nil {
				finish(err)
			}
		}
		return nil
	})
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// endOfLog is where to watch from, so that the quickest answer is not missed.
func endOfLog(ctx context.Context, conn *grpc.ClientConn) (int64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes, err := pb.NewChangeServiceClient(conn).Watch(ctx, &pb.WatchRequest{})
	if err != nil {
		return 0, err
	}
	start, err := changes.Recv()
	return start.GetPosition(), err
}

// finishWithServer ends a watch that would otherwise wait for the next `up`.
func finishWithServer(ctx context.Context, root layout.Root, finish context.CancelCauseFunc) {
	for ctx.Err() == nil && supervisor.IsUp(root) {
		time.Sleep(time.Second)
	}
	finish(errors.New("BellTeam stopped before the answer came; the chat will show what became of the message"))
}

// An exchange is one message that waits for its answer.
type exchange struct {
	messages pb.MessageServiceClient
	botID    string
	id       string
}

// follow prints what a change means for the message, and says whether that was the end.
func (e exchange) follow(ctx context.Context, change *pb.WatchResponse) (done bool, err error) {
	if change.GetStart().GetResync() {
		return true, errors.New("the server's history was replaced while waiting; look for the answer in the chat")
	}
	changed := change.GetChange().GetBotItem()
	switch item := changed.GetItem(); {
	case changed.GetBotId() != e.botID:
	case slices.Contains(item.GetAnswers(), e.id):
		return true, printAnswer(item)
	case item.GetCard().GetStatus() == pb.CardStatus_CARD_STATUS_OPEN && changed.GetCreated():
		fmt.Fprintf(os.Stderr, "The bot is waiting for your answer to a card (%s). Open its chat to answer.\n",
			printable(item.GetCard().GetProposal().GetTitle()))
	case item.GetId() != e.id:
	case item.GetDelivery() == pb.DeliveryState_DELIVERY_STATE_FAILED:
		return true, fault.Upstream(item.GetReason(), "%s", item.GetReasonMessage())
	case item.GetDelivery() == pb.DeliveryState_DELIVERY_STATE_DELIVERED:
		return true, e.printStoredAnswer(ctx)
	}
	return false, nil
}

// printStoredAnswer is for a delivery that has ended. Its answer, if it has one, was saved with that.
func (e exchange) printStoredAnswer(ctx context.Context) error {
	for after := e.id; ; {
		page, err := e.messages.ListMessages(ctx, &pb.ListMessagesRequest{BotId: e.botID, After: after})
		if err != nil {
			return err
		}
		for _, item := range page.GetItems() {
			if after = item.GetId(); slices.Contains(item.GetAnswers(), e.id) {
				return printAnswer(item)
			}
		}
		if !page.GetHasNewer() {
			fmt.Fprintln(os.Stderr, "The bot finished without an answer.")
			return nil
		}
	}
}

func printAnswer(item *pb.Item) error {
	answer := item.GetMessage()
	if isTerminal() {
		answer = printable(answer)
	}
	_, err := fmt.Println(answer)
	return err
}
