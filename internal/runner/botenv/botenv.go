// Package botenv makes the surroundings in which a bot's CLI and commands run: their variables, and
// the two scripts in the bot's environment folder.
package botenv

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/store/layout"
)

// withheld are the starts of the variables that a bot does not inherit: BellTeam's own settings and
// secrets, and what would make a CLI believe that it runs inside another.
var withheld = []string{"BELLTEAM_", "GOMAXPROCS=", "TYPESAFE_", "AITERM_AGENT_", "CLAUDECODE="}

// Place says where the bots and their CLIs' home are.
type Place struct {
	Root layout.Root
	Home string
	// Review says whether a bot's script may run. Only a Place that runs none can do without.
	Review Reviewer
}

// Environment gives all of a bot's variables as NAME=value, with those of its env.sh. It waits while
// the bot's setup.sh runs. An env.sh that cannot be run gives the fault CodeEnvFailed, and one
// that waits for the owner CodeAwaitsApproval.
func (p Place) Environment(ctx context.Context, botID string) ([]string, error) {
	if err := p.AwaitSetup(ctx, botID); err != nil {
		return nil, err
	}
	entries, err := p.source(ctx, botID, p.base(botID))
	return p.pinned(parse(entries)), err
}

// Shared gives the variables for a CLI that runs for no bot in particular, as it does to sign in.
func (p Place) Shared() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(withheld, func(start string) bool { return strings.HasPrefix(entry, start) })
	})
	return p.pinned(parse(inherited))
}

// base points what a bot installs at its own folder, since the rest may be read-only.
func (p Place) base(botID string) []string {
	variables, project := parse(p.Shared()), p.Root.Bot(botID)
	maps.Copy(variables, map[string]string{
		"BELLTEAM_PROJECT":  project,
		"PATH":              filepath.Join(project, ".local", "bin") + ":" + filepath.Join(project, "node_modules", ".bin") + ":" + variables["PATH"],
		"npm_config_prefix": filepath.Join(project, ".local"),
		"npm_config_cache":  filepath.Join(project, ".cache", "npm"),
		"PIP_CACHE_DIR":     filepath.Join(project, ".cache", "pip"),
		"GH_CONFIG_DIR":     p.Root.Path("shared", "tools", "github", "gh"),
		"GIT_CONFIG_GLOBAL": p.Root.Path("shared", "tools", "github", "gitconfig"),
	})
	return p.pinned(variables)
}

// pinned sets what nothing may move: where the CLIs find their logins and settings.
func (p Place) pinned(variables map[string]string) (entries []string) {
	maps.Copy(variables, map[string]string{
		"HOME":            p.Home,
		"CODEX_HOME":      filepath.Join(p.Home, ".codex"),
		"GROK_HOME":       filepath.Join(p.Home, ".grok"),
		"XDG_CONFIG_HOME": filepath.Join(p.Home, ".config"),
		"XDG_STATE_HOME":  filepath.Join(p.Home, ".local", "state"),
		"BELLTEAM_HOME":   p.Home,
		"BELLTEAM_ROOT":   string(p.Root),
	})
	for _, name := range []string{scriptVariable, "CLAUDE_CONFIG_DIR", "PWD", "OLDPWD", "SHLVL", "_"} {
		delete(variables, name)
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		entries = append(entries, name+"="+variables[name])
	}
	return entries
}

// MakeHome makes the folders that Shared names. Codex refuses a CODEX_HOME that is not there.
func (p Place) MakeHome() error { return os.MkdirAll(filepath.Join(p.Home, ".codex"), 0o700) }

// MakeFolders makes the folders that a bot's variables name.
func (p Place) MakeFolders() error {
	return cmp.Or(p.MakeHome(), os.MkdirAll(p.Root.Path("shared", "tools", "github"), 0o700))
}

func parse(entries []string) map[string]string {
	variables := map[string]string{}
	for _, entry := range entries {
		if name, value, ok := strings.Cut(entry, "="); ok {
			variables[name] = strings.ToValidUTF8(value, "\uFFFD") // They travel in proto strings.
		}
	}
	return variables
}
