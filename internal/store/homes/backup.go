package homes

import (
	"maps"
	"slices"
)

// caches are the parts of a bot's HOME that can be made again. The snapshots of a shell also hold its variables.
var caches = slices.Concat(
	[]string{Temp, Ours, ".cache", ".npm", "go/pkg"},
	within(".claude", "cache", "debug", "session-env", "shell-snapshots"),
	within(".codex", ".tmp", "tmp", "cache", "log", "logs_*.sqlite*", "shell_snapshots", "skills/.system"),
)

// NotWorthKeeping gives the patterns of what a backup leaves out of the bot's HOME at a path: its caches, and
// all that came from the owner's HOME, logins above all.
func NotWorthKeeping(dir string) []string {
	var placed []string
	var lent map[string]string
	_ = In(dir, func(home Home) error { // A HOME that cannot be opened has had nothing placed.
		home.recall(placedSettings, &placed)
		home.recall(lentFiles, &lent)
		return nil
	})
	logins := []string{claudeTokens, codexTokens, ClaudeState + "*", ".claude/backups"}
	return slices.Concat(caches, logins, placed, slices.Collect(maps.Keys(lent)))
}

// Configuration gives the paths of the owner's files and folders that are no login, by their names within the HOME.
// ClaudeState is not among them, since it is both.
func (h Homes) Configuration() map[string]string {
	paths := map[string]string{}
	for _, found := range h.find(append(slices.Clone(settings), ShareList)) {
		paths[found.name] = found.path
	}
	return paths
}
