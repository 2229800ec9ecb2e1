package runner

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// withheld are the starts of the variables that a bot does not inherit: BellTeam's own settings and
// secrets, and what would make a CLI believe that it runs inside another.
var withheld = []string{"BELLTEAM_", "GOMAXPROCS=", "TYPESAFE_", "AITERM_AGENT_", "CLAUDECODE="}

// Environment gives all of a bot's variables as NAME=value, with those of its env.sh. It waits while
// the bot's setup.sh runs. An env.sh that cannot be run gives the fault CodeEnvFailed, and one
// that waits for the owner CodeAwaitsApproval.
func (r Runner) Environment(ctx context.Context, botID string) (Variables, error) {
	if err := r.AwaitSetup(ctx, botID); err != nil {
		return nil, err
	}
	entries, err := r.source(ctx, botID)
	return r.pinned(parse(entries)), err
}

// Shared gives the variables for a CLI that runs for no bot in particular, as it does to sign in.
func (r Runner) Shared() Variables {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(withheld, func(start string) bool { return strings.HasPrefix(entry, start) })
	})
	return r.pinned(parse(inherited))
}

// base gives a bot's variables before its env.sh. What the bot installs goes into its own folder, since
// the rest may be read-only.
func (r Runner) base(botID string) Variables {
	variables, project := parse(r.Shared()), r.Root.Bot(botID)
	path := []string{filepath.Join(project, ".local", "bin"), filepath.Join(project, "node_modules", ".bin"), variables["PATH"]}
	maps.Copy(variables, map[string]string{
		"BELLTEAM_PROJECT":  project,
		"PATH":              strings.Join(path, ":"),
		"npm_config_prefix": filepath.Join(project, ".local"),
		"npm_config_cache":  filepath.Join(project, ".cache", "npm"),
		"PIP_CACHE_DIR":     filepath.Join(project, ".cache", "pip"),
		"GH_CONFIG_DIR":     r.Root.Path("shared", "tools", "github", "gh"),
		"GIT_CONFIG_GLOBAL": r.Root.Path("shared", "tools", "github", "gitconfig"),
	})
	return r.pinned(variables)
}

// pinned sets the variables that env.sh may not change: where the CLIs find their logins and settings.
func (r Runner) pinned(variables map[string]string) (entries []string) {
	maps.Copy(variables, map[string]string{
		"HOME":            r.Home,
		"CODEX_HOME":      filepath.Join(r.Home, ".codex"),
		"GROK_HOME":       filepath.Join(r.Home, ".grok"),
		"XDG_CONFIG_HOME": filepath.Join(r.Home, ".config"),
		"XDG_STATE_HOME":  filepath.Join(r.Home, ".local", "state"),
		"BELLTEAM_HOME":   r.Home,
		"BELLTEAM_ROOT":   string(r.Root),
	})
	bypassProxy(variables)
	for _, name := range []string{scriptVariable, "CLAUDE_CONFIG_DIR", "PWD", "OLDPWD", "SHLVL", "_"} {
		delete(variables, name)
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		entries = append(entries, name+"="+variables[name])
	}
	return entries
}

// MakeHome makes the folders that Shared names. Codex refuses a CODEX_HOME that is not there.
func (r Runner) MakeHome() error { return os.MkdirAll(filepath.Join(r.Home, ".codex"), 0o700) }

// MakeFolders makes the folders that a bot's variables name.
func (r Runner) MakeFolders() error {
	return cmp.Or(r.MakeHome(), os.MkdirAll(r.Root.Path("shared", "tools", "github"), 0o700))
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
