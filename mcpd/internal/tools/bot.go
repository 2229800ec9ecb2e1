package tools

import (
	"context"
	"slices"

	pb "bellteam/proto/bellteam/v1"
)

var (
	botID = optional("botId", "")
	// profile is what a bot may edit, besides the name. The permissions are the owner's alone.
	profile = []arg{
		optional("position", "Short title"),
		optional("role", "Job, as colleagues see it"),
		optional("profileText", ""),
		optional("personality", ""),
		optional("speechStyle", ""),
		optional("color", "rose, indigo or violet"),
		optional("avatar", "Data URL; empty removes"),
	}
)

func (t *tools) botTools() []tool {
	const harness = "CLI, such as claude or codex; list_models has all"
	return []tool{
		{name: "list_bots", description: "List all bots, with ids and roles.", paged: "bots", handler: reply(t.listBots)},
		{name: "get_bot", description: "Read a bot's profile.", args: []arg{required("botId", "")}, handler: reply(t.getBot)},
		{name: "get_self", description: "Read your own profile.", self: true, handler: reply(t.getBot)},
		{
			name: "create_bot", description: "Create a bot. It starts at its first message.",
			args: slices.Concat([]arg{required("name", ""), required("harness", harness)}, profile), handler: reply(t.createBot),
		},
		{
			name: "update_self", description: "Change the given fields of your profile.", self: true,
			args: slices.Concat([]arg{optional("name", "")}, profile), handler: reply(t.updateBot),
		},
		{
			name: "update_bot", description: "Change the given fields of a bot. A new CLI, model or effort applies after its current work.",
			args: slices.Concat([]arg{required("botId", ""), optional("name", "")}, profile, []arg{
				optional("harness", harness),
				optional("model", "Empty for the CLI's default"),
				optional("reasoningEffort", "Empty for the CLI's default"),
			}),
			handler: reply(t.updateBot),
		},
		{
			name: "list_models", description: "Ask the CLIs for their models and efforts.",
			args: []arg{optional("harness", "Only this CLI")}, handler: call(pb.NewCatalogServiceClient(t.Deliverd).ListModels),
		},
		{
			name: "set_avatar", description: "Set a bot's avatar from a PNG, JPEG, WebP or GIF file.", self: true,
			args: []arg{required("path", ""), botID}, handler: reply(t.setAvatar),
		},
		{
			name: "restart_session", description: "Give a bot a fresh context after its current work. Files and chat stay.", self: true,
			args: []arg{botID}, handler: call(t.bots.RestartBot),
		},
		{
			name: "delete_bot", description: "Move a bot to the trash; without botId, yourself. The owner can restore it.", self: true,
			args: []arg{botID}, handler: call(t.bots.DeleteBot),
		},
	}
}

func (t *tools) listBots(ctx context.Context, request *pb.ListBotsRequest) (*pb.TeamResult, error) {
	list, err := t.bots.ListBots(ctx, request)
	team := new(pb.TeamResult)
	for _, bot := range list.GetBots() {
		p := bot.GetProfile()
		team.Bots = append(team.Bots, &pb.Teammate{
			Id: bot.GetId(), Session: bot.GetId(), Name: p.GetName(), Position: p.GetPosition(), Role: p.GetRole(),
			Cli: p.GetHarness(), Model: p.GetModel(), ReasoningEffort: p.GetReasoningEffort(),
			ProfileText: p.GetProfileText(), Personality: p.GetPersonality(), SpeechStyle: p.GetSpeechStyle(),
		})
	}
	return team, err
}

func (t *tools) getBot(ctx context.Context, request *pb.GetBotRequest) (*pb.BotResult, error) {
	request.OmitAvatar = true
	found, err := t.bots.GetBot(ctx, request)
	return t.botResult(found.GetBot()), err
}

func (t *tools) createBot(ctx context.Context, request *pb.CreateBotRequest) (*pb.BotResult, error) {
	created, err := t.bots.CreateBot(ctx, request)
	return t.botResult(created.GetBot()), err
}

func (t *tools) setAvatar(ctx context.Context, request *pb.SetBotAvatarRequest) (*pb.BotResult, error) {
	updated, err := t.bots.SetBotAvatar(ctx, request)
	return t.botResult(updated.GetBot()), err
}

func (t *tools) updateBot(ctx context.Context, request *pb.UpdateBotRequest) (*pb.BotResult, error) {
	updated, err := t.bots.UpdateBot(ctx, request)
	result := t.botResult(updated.GetBot())
	configures := func(field string) bool { return field == "harness" || field == "model" || field == "reasoning_effort" }
	if slices.ContainsFunc(request.GetUpdateMask().GetPaths(), configures) {
		result.HarnessChanged = new(updated.GetHarnessChanged())
		result.ConfigurationChanged = new(updated.GetConfigurationChanged())
		result.Applying = new(updated.GetApplying())
	}
	return result, err
}

func (t *tools) botResult(bot *pb.Bot) *pb.BotResult {
	return &pb.BotResult{Bot: &pb.ToolBot{Bot: bot, Link: t.avatarLink("/api/bots/"+bot.GetId(), bot.GetAvatarVersion())}}
}
