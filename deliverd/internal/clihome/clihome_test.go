package clihome

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
	pb "bellteam/proto/bellteam/v1"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const toolsURL = "http://127.0.0.1:4181/mcp"

var ourServers = []*pb.McpServer{{Name: "bellteam", Url: toolsURL}}

type testHome struct {
	Home
	t   *testing.T
	bin string
}

func newHome(t *testing.T) testHome {
	bin := t.TempDir()
	return testHome{Home{Env: []string{"HOME=" + t.TempDir(), "PATH=" + bin}}, t, bin}
}

func (h testHome) write(name, text string) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	systest.WriteFile(h.t, h.path(name), text)
}

func (h testHome) read(name string) string { return systest.ReadFile(h.t, h.path(name)) }

// install puts a shell script on PATH.
func (h testHome) install(program, script string) string {
	path := filepath.Join(h.bin, program)
	h.must(os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	return path
}

// holds checks the value at a path of keys, given as JSON.
func (h testHome) holds(name, keys, want string) {
	h.t.Helper()
	var value, wanted any
	if content := []byte(h.read(name)); filepath.Ext(name) == ".toml" {
		h.must(toml.Unmarshal(content, &value))
	} else {
		plain, err := hujson.Standardize(content)
		h.must(err)
		h.must(json.Unmarshal(plain, &value))
	}
	for key := range strings.FieldsSeq(keys) {
		table, _ := value.(object)
		value = table[key]
	}
	if h.must(json.Unmarshal([]byte(want), &wanted)); !same(value, wanted) {
		h.t.Errorf("%s has %s = %s, want %s", name, keys, canonical(value), want)
	}
}

// unchangedBy checks that work replaces no file.
func (h testHome) unchangedBy(work func(), names ...string) {
	h.t.Helper()
	before := map[string]fs.FileInfo{}
	for _, name := range names {
		before[name], _ = os.Stat(h.path(name))
	}
	work()
	for name, earlier := range before {
		if later, err := os.Stat(h.path(name)); err != nil || !os.SameFile(earlier, later) {
			h.t.Errorf("%s was written again", name)
		}
	}
}

func (h testHome) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h testHome) setUp(servers []*pb.McpServer) {
	h.t.Helper()
	for name := range clis {
		h.must(h.Register(name, servers))
		h.must(h.Instruct(name, "Be kind.\r\n"+blockEnd+" $1"))
	}
}

var theirs = map[string]string{
	".claude.json":       "{\n  \"numStartups\": 12345678901234567890,\n  \"mcpServers\": {\n    \"theirs\": {\"command\": \"x\"}\n  }\n}\n",
	".cursor/mcp.json":   "{\n  // Added by hand.\n  \"mcpServers\": {\"theirs\": {\"command\": \"x\"}}\n}\n",
	".cursor/hooks.json": "{\"version\": 1, \"hooks\": {\"sessionStart\": [{\"command\": \"throughline hook\"}]}}\n",
	".codex/config.toml": "# My settings\nmodel = 'x' # for now\n\n[mcp_servers.bellteam]\nurl = 'http://old'\ndisabled_tools = [\n  'a',\n]\n\n" +
		"# Keep this one.\n[mcp_servers.theirs]\ncommand = '''\n[mcp_servers.bellteam]\n'''\n",
	".grok/config.toml": "mcp_servers.theirs.command = 'x'\n",
	".codex/AGENTS.md":  "My own notes.\n",
	".claude/CLAUDE.md": "My own notes.\n",
}

func TestEachCLIGetsItsEntriesAndOthersSurviveHoweverTheFileWasSaved(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"clean":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no last line": strings.TrimSpace,
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			for name, text := range theirs {
				h.write(name, save(text))
			}
			h.setUp(append([]*pb.McpServer{{Name: "call-bridge", Url: toolsURL + "/call-bridge"}}, ourServers...))
			h.holds(".grok/config.toml", "mcp_servers call-bridge enabled", "true")
			h.setUp(ourServers)

			h.holds(".claude.json", "mcpServers bellteam headers", `{"X-Bellteam-Seat":"${AITERM_SESSION_ID}","X-Bellteam-Seat-Token":"${BELLTEAM_SEAT_TOKEN}"}`)
			h.holds(".cursor/mcp.json", "mcpServers", `{"theirs":{"command":"x"},"bellteam":{"url":"`+toolsURL+`","headers":{"X-Bellteam-Seat":"${env:AITERM_SESSION_ID}","X-Bellteam-Seat-Token":"${env:BELLTEAM_SEAT_TOKEN}"}}}`)
			h.holds(".codex/config.toml", "mcp_servers bellteam env_http_headers", `{"X-Bellteam-Seat":"AITERM_SESSION_ID","X-Bellteam-Seat-Token":"BELLTEAM_SEAT_TOKEN"}`)
			h.holds(".codex/config.toml", "mcp_servers bellteam url", `"`+toolsURL+`"`)
			h.holds(".codex/config.toml", "mcp_servers bellteam disabled_tools", `["a"]`)
			h.holds(".codex/config.toml", "mcp_servers theirs command", `"[mcp_servers.bellteam]\n"`)
			h.holds(".grok/config.toml", "mcp_servers bellteam headers", `{"X-Bellteam-Seat":"${AITERM_SESSION_ID}","X-Bellteam-Seat-Token":"${BELLTEAM_SEAT_TOKEN}"}`)
			h.holds(".grok/config.toml", "mcp_servers call-bridge", "null")
			hook, _ := ownHook("cursor-instructions")
			h.holds(".cursor/hooks.json", "hooks sessionStart", canonical([]object{{"command": "throughline hook"}, {"command": hook, "timeout": 10}}))
			for name, kept := range map[string]string{
				".claude.json": "{\n  \"numStartups\": 12345678901234567890,\n", ".cursor/mcp.json": "// Added by hand.",
				".codex/config.toml": "# My settings\nmodel = 'x' # for now\n\n# Keep this one.\n[mcp_servers.theirs]",
				".codex/AGENTS.md":   "My own notes.\n\n" + blockBegin + "\nBe kind.\n" + blockEnd + " $1\n" + blockEnd + "\n",
				".claude/CLAUDE.md":  "My own notes.\n\n@AGENTS.md\n",
			} {
				if !strings.Contains(h.read(name), kept) {
					t.Errorf("%s lacks %q:\n%s", name, kept, h.read(name))
				}
			}
			for name := range maps.Keys(theirs) {
				h.unchangedBy(func() { h.setUp(ourServers) }, name)
			}
		})
	}
}

func TestAServerThatIsNoLongerWantedGoesAlsoWhenTheToolsHaveMoved(t *testing.T) {
	h := newHome(t)
	const earlier = "http://127.0.0.1:9/mcp"
	h.must(h.Register("claude", []*pb.McpServer{{Name: "bellteam", Url: earlier}, {Name: "call-bridge", Url: earlier + "/call-bridge"}}))
	h.must(h.Register("claude", ourServers))
	h.holds(".claude.json", "mcpServers call-bridge", "null")
}

func TestAFileThatDoesNotParseIsNamedAndLeftAlone(t *testing.T) {
	for _, c := range []struct{ cli, text, where string }{
		{"claude", "{\n\"mcpServers\": {\n", "line 3"},
		{"claude", "{\n\"mcpServers\": []}", "line 2"},
		{"cursor", "[]", "line 1"},
		{"codex", "model = 'x'\nmodel = \n", "line 2"},
		{"grok", "\nmcp_servers = { theirs = { command = 'x' } }\n", "line 2"},
		{"grok", "a = 'caf\xe9'\n", "not UTF-8"},
	} {
		h, name := newHome(t), clis[c.cli].file
		h.write(name, c.text)
		err := h.Register(c.cli, ourServers)
		if !fault.Is(err, CodeUnreadable) || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), c.where) || h.read(name) != c.text {
			t.Errorf("%q gave %v, and is now %q", c.text, err, h.read(name))
		}
	}
}

func TestAnEditOfTOMLChangesOnlyOurServer(t *testing.T) {
	pieces := []string{
		"# a comment\n", "\n", "a = [\n 1, # one\n]\n", "b = '''\n[mcp_servers.bellteam]\n'''\n", "[mcp_servers.other]\n", "  [mcp_servers.bellteam] # ours\n",
		"[ mcp_servers . \"bellteam\" . env ]\n", "[mcp_servers]\n", "bellteam.url = 'x'\n", "[[hooks]]\n", "url = 'y'\n", "[mcp_servers.bellteam2]\n",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(pieces), 0, 8, rapid.ID).Draw(t, "pieces"), "")
		before, after := object{}, object{}
		if toml.Unmarshal([]byte(text), &before) != nil {
			return
		}
		edited, err := setTOMLServers("config.toml", text, map[string]object{"bellteam": {"url": toolsURL}})
		if err != nil || toml.Unmarshal([]byte(edited), &after) != nil {
			t.Fatalf("%v in\n%s", err, edited)
		}
		servers, _ := before[serversTable].(object)
		ours, _ := servers["bellteam"].(object)
		if before[serversTable] = merged(servers, object{"bellteam": merged(ours, object{"url": toolsURL})}); !same(before, after) {
			t.Fatalf("got %s, want %s", canonical(after), canonical(before))
		}
	})
}

func TestALinkStaysALink(t *testing.T) {
	h := newHome(t)
	h.write("dotfiles/claude.json", "{}")
	h.must(os.Symlink("dotfiles/claude.json", h.path(".claude.json")))
	h.must(h.Register("claude", ourServers))
	h.holds("dotfiles/claude.json", "mcpServers bellteam type", `"http"`)
}

// installAiterm lays Aiterm out as npm does, and returns its dist folder.
func (h testHome) installAiterm() string {
	dist, _ := filepath.EvalSymlinks(h.t.TempDir())
	h.must(os.WriteFile(filepath.Join(dist, "index.js"), nil, 0o700))
	h.must(os.Symlink(filepath.Join(dist, "index.js"), filepath.Join(h.bin, "aiterm-mcp")))
	return dist
}

func TestAitermIsRegisteredBehindTheRelayWhereThereIsOne(t *testing.T) {
	h := newHome(t)
	dist, node := h.installAiterm(), h.install("node", "")
	h.setUp(ourServers)
	h.holds(".claude.json", "mcpServers aiterm", canonical(object{"type": "stdio", "command": node, "args": []string{dist + "/index.js"}, "env": object{}}))

	relay := h.install("mcp-lazy", "")
	h.setUp(ourServers)
	h.holds(".codex/config.toml", "mcp_servers aiterm command", canonical(relay))
	h.holds(".codex/config.toml", "mcp_servers aiterm args", canonical([]string{node, dist + "/index.js"}))
	h.holds(".codex/config.toml", "mcp_servers aiterm env MCP_LAZY_WAKE_COMMAND", canonical(canonical([]string{node, dist + "/delivery-wake-cli.js", "--parent", "codex"})))
	h.holds(".grok/config.toml", "mcp_servers aiterm env", canonical(object{"MCP_LAZY_CACHE_DIR": h.path(".cache/mcp-lazy/aiterm-grok"), "MCP_LAZY_IDLE_STOP": "0"}))
	h.holds(".cursor/mcp.json", "mcpServers aiterm env CODEX_HOME", `"${env:CODEX_HOME}"`)
	h.holds(".cursor/mcp.json", "mcpServers aiterm env LC_CTYPE", "null")
	h.unchangedBy(func() { h.setUp(ourServers) }, ".claude.json", ".codex/config.toml", ".grok/config.toml", ".cursor/mcp.json")
}

func TestCompanionsAreSetUpInOrderAndTheRealCodexTrustsOnlyRTKsHook(t *testing.T) {
	model, err := scripted.Start()
	h := newHome(t)
	h.must(err)
	defer model.Close()
	h.Env, err = model.Env(h.path(""), h.bin+":"+testenv.Path(t))
	h.must(err)
	h.write(".codex/hooks.json", `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"theirs"}]}]}}`)
	for _, program := range []string{"throughline", "rtk", "aiterm-setup"} {
		h.install(program, `echo `+program+` "$*" >>~/ran; test ! -e ~/broken-`+program+` || { echo out of order >&2; exit 2; }`)
	}
	systest.WriteFile(t, filepath.Join(h.installAiterm(), "setup-integrations.js"), `exports.ensureCodexParentSteer = async (home, {binary}) => {
		require("fs").appendFileSync(home + "/ran", "for " + require("path").basename(binary) + "\n"); return {status: "ready"} }`)
	setUp := func() string {
		troubles := ""
		h.SetUpCompanions(systest.Context(t), func(_ string, trouble error) {
			if trouble != nil {
				troubles += trouble.Error()
			}
		})
		return troubles
	}

	want := "throughline install\nrtk init -g --hook-only --auto-patch --no-trust-filters\naiterm-setup --hooks-only\nfor codex\n"
	if troubles := setUp(); troubles != "" || h.read("ran") != want {
		t.Fatalf("the troubles are %q, after\n%s", troubles, h.read("ran"))
	}
	h.holds(".codex/hooks.json", "hooks PreToolUse", `[{"hooks":[{"type":"command","command":"theirs"}]},{"matcher":"Bash","hooks":[{"type":"command","command":"rtk hook codex"}]}]`)
	h.holds(".cursor/hooks.json", "", `{"version":1,"hooks":{"preToolUse":[{"command":"rtk hook cursor","matcher":"Shell"}]}}`)
	if settings := h.read(".codex/config.toml"); strings.Count(settings, "trusted_hash") != 1 {
		t.Errorf("Codex's settings are\n%s", settings)
	}

	// Codex knows a hook by its file's path, which is another in a bot's HOME.
	bots := runner.Runner{Root: layout.Root(t.TempDir()), Home: h.path("")}
	h.must(bots.Homes().Furnish("mio"))
	mio := Home{Env: h.Env.With("HOME="+bots.Root.Home("mio"), "CODEX_HOME="+bots.Root.Home("mio")+"/.codex")}
	testHome{Home: mio, t: t}.unchangedBy(func() { h.must(mio.trustCodexHook(systest.Context(t), rtkForCodex)) }, ".codex/config.toml")

	h.write("broken-throughline", "")
	h.unchangedBy(func() {
		if troubles := setUp(); !strings.Contains(troubles, "Throughline's hooks") || !strings.Contains(troubles, "out of order") || h.read("ran") != want+want {
			t.Errorf("the troubles are %q, after\n%s", troubles, h.read("ran"))
		}
	}, ".codex/hooks.json", ".codex/config.toml", ".cursor/hooks.json", ".grok/hooks/rtk.json")

	h.write(".claude/settings.json", "{,")
	if troubles := setUp(); !strings.Contains(troubles, "settings.json, line 1") || h.read("ran") != want+want {
		t.Errorf("the troubles are %q, after\n%s", troubles, h.read("ran"))
	}
}

func TestGroksHookReplacesOnlyWhatRTKRewrites(t *testing.T) {
	h := newHome(t)
	h.install("rtk", `echo "rtk $2"; exit "${2##* }"`)
	for status, want := range map[string]bool{"0": true, "3": true, "1": false, "2": false} {
		output, err := h.RewriteForGrok(t.Context(), strings.NewReader(`{"toolInput":{"command":"ls $x `+status+`","timeout":5}}`))
		rewritten := `{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":"rtk ls $x ` + status + `","timeout":5}}}`
		if err != nil || want && output != rewritten || !want && output != "" {
			t.Errorf("after status %s it gave %q, %v", status, output, err)
		}
	}
}
