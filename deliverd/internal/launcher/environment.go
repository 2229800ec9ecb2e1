package launcher

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// withheld are the starts of the variables that a CLI does not inherit: BellTeam's own settings and
// secrets, and what would make it read another configuration or believe that it runs inside a CLI.
var withheld = []string{"BELLTEAM_", "TYPESAFE_", "AITERM_AGENT_", "CLAUDE_CONFIG_DIR=", "CLAUDECODE=", "PWD=", "OLDPWD="}

// environment is the server's, with the CLIs' home, and with installs pointed at the bot's folder.
func (l *Launcher) environment(inherited []string, project string) []string {
	variables := map[string]string{}
	for _, entry := range inherited {
		if !slices.ContainsFunc(withheld, func(start string) bool { return strings.HasPrefix(entry, start) }) {
			name, value, _ := strings.Cut(entry, "=")
			variables[name] = value
		}
	}
	maps.Copy(variables, map[string]string{
		"HOME":            l.Home,
		"CODEX_HOME":      filepath.Join(l.Home, ".codex"),
		"GROK_HOME":       filepath.Join(l.Home, ".grok"),
		"XDG_CONFIG_HOME": filepath.Join(l.Home, ".config"),
		"XDG_STATE_HOME":  filepath.Join(l.Home, ".local", "state"),

		"BELLTEAM_HOME":    l.Home,
		"BELLTEAM_ROOT":    string(l.Root),
		"BELLTEAM_PROJECT": project,

		"PATH":              filepath.Join(project, ".local", "bin") + ":" + filepath.Join(project, "node_modules", ".bin") + ":" + variables["PATH"],
		"npm_config_prefix": filepath.Join(project, ".local"),
		"npm_config_cache":  filepath.Join(project, ".cache", "npm"),
		"PIP_CACHE_DIR":     filepath.Join(project, ".cache", "pip"),
		"GH_CONFIG_DIR":     l.Root.Path("shared", "tools", "github", "gh"),
		"GIT_CONFIG_GLOBAL": l.Root.Path("shared", "tools", "github", "gitconfig"),
	})
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		entries = append(entries, name+"="+variables[name])
	}
	return entries
}
