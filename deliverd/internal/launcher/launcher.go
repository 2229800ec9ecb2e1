// Package launcher decides how a bot's CLI is run: by which driver, and in what surroundings.
package launcher

import (
	"context"

	"bellteam/deliverd/internal/agent"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/prompt"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/botenv"
	"bellteam/internal/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// Launcher implements delivery.Launcher.
type Launcher struct {
	botenv.Place
	// MCPURL is where a CLI finds BellTeam's tools.
	MCPURL string
	DB     sqlite.Querier
	Agents *agent.Store
	Direct driver.Driver
}

// DriverFor chooses the driver for a bot's next launch.
func (l *Launcher) DriverFor(*pb.Bot) driver.Driver { return l.Direct }

// DriverNamed gives the driver of an earlier launch, or nil.
func (l *Launcher) DriverNamed(name string) driver.Driver {
	if name == l.Direct.Name() {
		return l.Direct
	}
	return nil
}

// Prepare writes the bot's instructions into its folder, and completes the launch.
func (l *Launcher) Prepare(ctx context.Context, bot *pb.Bot, launch *pb.Launch) (err error) {
	if launch.Env, err = l.Environment(ctx, bot.GetId()); err != nil {
		return err
	}
	launch.Env = l.WithKey(launch.GetEnv(), launch.GetHarness())
	if launch.Agent, err = l.Agents.Find(ctx, launch.GetHarness()); err != nil {
		return err
	}
	launch.McpServers = []*pb.McpServer{{Name: "bellteam", Url: l.MCPURL}}
	if launch.GetConversationId() == "" {
		recent, err := timeline.Latest(ctx, l.DB, bot.GetId(), prompt.RecapItems)
		if err != nil {
			return err
		}
		if err := prompt.WriteRecap(bot, prompt.Recap(recent)); err != nil {
			return err
		}
	}
	return prompt.WriteFolder(bot)
}
