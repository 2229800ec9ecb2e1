package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

type botCommand struct {
	serverFlags

	List    botListCommand      `cmd:"" default:"withargs" help:"List the bots."`
	Show    botShowCommand      `cmd:"" help:"Show a bot's profile and settings."`
	Create  botCreateCommand    `cmd:"" help:"Create a bot, and print its id."`
	Edit    botEditCommand      `cmd:"" help:"Change what is given, and keep the rest."`
	Restart action[botArgument] `cmd:"" call:"POST /restart" help:"Begin a new conversation, after the current work."`
	Delete  action[botArgument] `cmd:"" call:"DELETE" help:"Move a bot to the trash, for 30 days."`
	Restore restoreAction       `cmd:"" help:"Bring a bot back from the trash."`
}

type botListCommand struct{}

func (botListCommand) Run(ctx context.Context, s *session) error {
	listed := new(pb.ListBotsResponse)
	if err := s.get(ctx, "/api/bots?avatar=omit", listed); err != nil {
		return err
	}
	bots := table{{"ID", "NAME", "CLI", "STATE"}}
	for _, bot := range listed.GetBots() {
		bots.add(bot.GetId(), bot.GetDisplayName(), bot.GetProfile().GetHarness(), presence(bot))
	}
	if control := new(pb.Control); s.Call(ctx, http.MethodGet, "/api/control", nil, control) == nil && control.GetPaused() {
		remark("The team is paused: only your own messages go. `bellteam resume` ends that.")
	}
	return s.print(&bots)
}

func presence(bot *pb.BotSummary) string {
	switch {
	case bot.GetOpenCards() > 0:
		return "waiting for you"
	case bot.GetWorking():
		return "working"
	case bot.GetLimitedUntil() != nil:
		return "at its limit"
	case bot.GetOnline():
		return "online"
	default:
		return "offline"
	}
}

type botShowCommand struct{ botArgument }

func (c *botShowCommand) Run(ctx context.Context, s *session) error {
	found := new(pb.GetBotResponse)
	if err := s.callOn(ctx, c, http.MethodGet, "?avatar=omit", nil, found); err != nil {
		return err
	}
	bot, profile := found.GetBot(), found.GetBot().GetProfile()
	return s.print(facts(
		"Id", bot.GetId(),
		"Name", profile.GetName(),
		"Position", profile.GetPosition(),
		"Role", profile.GetRole(),
		"CLI", profile.GetHarness(),
		"Model", cmp.Or(profile.GetModel(), "the CLI's default"),
		"Effort", profile.GetReasoningEffort(),
		"Fallbacks", strings.Join(engineNames(bot.GetFallbacks()), ", "),
		"Permissions", wire.Name(profile.GetPermissions()),
		"Confined", yesOrNo(bot.GetAccess().GetConfined()),
		"Folder", bot.GetFolder(),
		"Project", bot.GetAccess().GetProject(),
		"Profile", profile.GetProfileText(),
		"Personality", profile.GetPersonality(),
		"Speech style", profile.GetSpeechStyle(),
	))
}

// profileFlags are also the request's body, which leaves out those that are not given.
type profileFlags struct {
	CLI         *string `json:"harness,omitempty" name:"cli" aliases:"harness" placeholder:"NAME" help:"The AI CLI, such as claude or codex."`
	Model       *string `json:"model,omitempty" help:"One that 'bellteam models' lists. Empty is the CLI's default."`
	Effort      *string `json:"reasoningEffort,omitempty" help:"The reasoning effort."`
	Permissions *string `json:"permissions,omitempty" enum:"ask,auto" help:"Whether it asks before it acts: ${enum}."`
	Position    *string `json:"position,omitempty" placeholder:"TEXT" help:"A short title, shown beside the name."`
	Role        *prose  `json:"role,omitempty" placeholder:"TEXT" help:"Its job, as other bots see it."`
	Profile     *prose  `json:"profileText,omitempty" placeholder:"TEXT" help:"Who it is, and how it works. - reads standard input."`
	Personality *prose  `json:"personality,omitempty" placeholder:"TEXT" help:"Its character."`
	SpeechStyle *prose  `json:"speechStyle,omitempty" placeholder:"TEXT" help:"How it writes."`
	Color       *string `json:"color,omitempty" help:"violet, rose, indigo, aqua, copper, moss, plum or navy."`
}

type botCreateCommand struct {
	Name string `json:"name" arg:"" help:"What it is called."`
	profileFlags
}

func (c *botCreateCommand) Run(ctx context.Context, s *session) error {
	if c.CLI == nil {
		cli, err := likeliestCLI(ctx, s)
		if err != nil {
			return err
		}
		c.CLI = &cli
	}
	created := new(pb.CreateBotResponse)
	if err := s.call(ctx, http.MethodPost, "/api/bots", c, created); err != nil {
		return err
	}
	return s.print(fmt.Sprintln(created.GetBot().GetId()))
}

// likeliestCLI gives one that is installed, and rather one that a bot uses already, since that is signed in.
func likeliestCLI(ctx context.Context, s *session) (string, error) {
	catalog, team := new(pb.ListHarnessesResponse), new(pb.ListBotsResponse)
	if err := cmp.Or(s.get(ctx, "/api/harnesses", catalog), s.get(ctx, "/api/bots?avatar=omit", team)); err != nil {
		return "", err
	}
	var installed []string
	for _, cli := range catalog.GetHarnesses() {
		if cli.GetInstalled() {
			installed = append(installed, cli.GetId())
		}
	}
	for _, bot := range team.GetBots() {
		if used := bot.GetProfile().GetHarness(); slices.Contains(installed, used) {
			return used, nil
		}
	}
	return cmp.Or(append(installed, "claude")...), nil
}

type botEditCommand struct {
	On   botArgument `json:"-" embed:""`
	Name *string     `json:"name,omitempty" placeholder:"TEXT" help:"A new name."`
	profileFlags
}

func (c *botEditCommand) Run(ctx context.Context, s *session) error {
	if *c == (botEditCommand{On: c.On}) {
		return errNothingToChange
	}
	updated := new(pb.UpdateBotResponse)
	if err := s.callOn(ctx, c.On, http.MethodPatch, "", c, updated); err != nil {
		return err
	}
	if updated.GetApplying() {
		remark("The bot takes the change after its current work.")
	}
	return s.print("")
}
