package runner

import "context"

// ForServer gives the Bot for one of a bot's MCP servers. It has the variables of env.sh, and a script's mark,
// so that it ends with the supervisor even if the daemon that started it was killed.
func (r Runner) ForServer(ctx context.Context, botID string) (Bot, error) {
	variables, err := r.Environment(ctx, botID)
	if err != nil {
		return Bot{}, err
	}
	bot, err := r.forScript(ctx, botID)
	bot.Env = variables.With(scriptVariable + "=" + bot.Env.Get(scriptVariable))
	return bot, err
}
