package main

import (
	"context"
	"fmt"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

type botsCommand struct {
	JSON bool `help:"Print JSON."`
}

func (c *botsCommand) Run(ctx context.Context, root layout.Root) error {
	conn, err := connect(root, daemon.Deliverd)
	if err != nil {
		return err
	}
	defer conn.Close()
	listed, err := pb.NewBotServiceClient(conn).ListBots(ctx, &pb.ListBotsRequest{})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(listed)
	}
	bots := table{{"ID", "NAME", "CLI", "STATE"}}
	for _, bot := range listed.GetBots() {
		bots.add(bot.GetId(), bot.GetDisplayName(), bot.GetProfile().GetHarness(), presence(bot))
	}
	_, err = fmt.Print(&bots)
	return err
}

func presence(bot *pb.BotSummary) string {
	switch {
	case bot.GetOpenCards() > 0:
		return "waiting for you"
	case bot.GetWorking():
		return "working"
	case bot.GetOnline():
		return "online"
	default:
		return "offline"
	}
}
