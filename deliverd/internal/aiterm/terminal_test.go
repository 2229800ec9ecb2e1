package aiterm

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/deliverd/internal/clihome"
	"bellteam/deliverd/internal/driver/drivertest"
	"bellteam/deliverd/internal/harness"
	"bellteam/internal/runner"
	"bellteam/internal/runner/proctree"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
	pb "bellteam/proto/bellteam/v1"
)

// A terminal is a real CLI in real tmux, started as Aiterm 0.70.120 starts it, from what the driver has prepared.
type terminal struct {
	*drivertest.Bot
	t      *testing.T
	env    runner.Variables
	socket string
}

// aitermFlags are those that Aiterm gives a seat's CLI.
func aitermFlags(t *testing.T, name string) []string {
	if name == codex {
		return []string{"-c", "check_for_update_on_startup=false", "-c", "developer_instructions=You run in Aiterm."}
	}
	settings := filepath.Join(t.TempDir(), "claude-settings.json")
	systest.WriteFile(t, settings, `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"true"}]}]}}`)
	return []string{
		"--dangerously-skip-permissions", "--setting-sources", "user,project,local", "--settings", settings,
		"--session-id", uuid.NewString(), "--append-system-prompt", "You run in Aiterm.",
	}
}

// inputBoxes match a screen whose last prompt mark is the input box, and not the cursor of a menu.
var inputBoxes = map[string]*regexp.Regexp{
	claude: regexp.MustCompile(`─{8}\n❯[^\n]*\n─{8}[^❯]*bypass permissions on[^❯]*$`),
	codex:  regexp.MustCompile(`\n› [^\d][^›]* · [^›]*$`),
}

func startInTerminal(t *testing.T, name, toolsURL string) *terminal {
	d := &Driver{Dir: t.TempDir()}
	b := drivertest.NewBot(t, d, name)
	launch := b.Launch
	launch.Dir = filepath.Join(launch.GetDir(), `Mio's "庭" 1.0`)
	launch.Instructions = "Water the tulips."
	launch.McpServers = []*pb.McpServer{{Name: "bellteam", Url: toolsURL}}
	expect.NoError(t, os.Mkdir(launch.GetDir(), 0o700))
	// Like a bot's folder, it is a repository, which is where the CLIs ask about trust.
	expect.NoError(t, exec.Command("git", "init", "--quiet", launch.GetDir()).Run())

	s := &seat{bot: runner.BotOf(launch), ledger: ledger{launched: launched{Harness: name, Folder: launch.GetDir()}}}
	expect.NoError(t, s.writeWrapper(launch))
	expect.NoError(t, Configure(clihome.Home{Env: launch.GetEnv()}, launch), skipDialogs(launch))

	mark := "AITERM_AGENT_LAUNCH_ID=" + uuid.NewString()
	env := s.withWrapper(withPrograms(launch.GetEnv())).With(mark, "AITERM_SESSION_ID=bot-1", "LANG=C.UTF-8")
	sockets, err := os.MkdirTemp("", "tmux") // A test's own folder has too long a path for a socket.
	expect.NoError(t, err)
	term := &terminal{Bot: b, t: t, env: env, socket: filepath.Join(sockets, "socket")}
	t.Cleanup(func() {
		proctree.EndMarked(mark)
		_ = os.RemoveAll(sockets)
	})
	term.tmux(slices.Concat(
		[]string{"-f", "/dev/null", "start-server", ";", "set-option", "-g", "remain-on-exit", "on", ";"},
		[]string{"new-session", "-d", "-x", "160", "-y", "50", "-c", launch.GetDir(), env.Get(kinds[name].override)},
		aitermFlags(t, name),
	)...)
	term.awaitInputBox("")
	return term
}

func (term *terminal) tmux(args ...string) string {
	term.t.Helper()
	program := term.env.Find("tmux")
	printed, err := runner.Output(term.env.Command(systest.Context(term.t), program, append([]string{"-S", term.socket}, args...)...))
	expect.NoError(term.t, err)
	return string(printed)
}

// awaitInputBox waits until the CLI shows a text, and takes input. No key is pressed to get it there.
func (term *terminal) awaitInputBox(text string) {
	term.t.Helper()
	systest.Eventually(term.t, func() error {
		screen := term.tmux("capture-pane", "-p")
		if !strings.Contains(screen, text) || !inputBoxes[term.Launch.GetHarness()].MatchString(screen) {
			return fmt.Errorf("the screen lacks the input box, or %q:\n%s", text, screen)
		}
		return nil
	})
}

func (term *terminal) paste(text string) {
	term.t.Helper()
	term.tmux("set-buffer", text, ";", "paste-buffer", "-p")
	term.awaitInputBox(text)
	term.tmux("send-keys", "Enter")
}

// serveTool offers sendmessage, which answers with the seat that has called it. Like BellTeam's own, it is
// not marked as read-only, so a CLI asks about it unless it is told not to.
func serveTool(t *testing.T) (url string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "bellteam"}, nil)
	tool := &mcp.Tool{Name: "sendmessage", Description: "Ring the garden bell.", InputSchema: object{"type": "object"}}
	server.AddTool(tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		sender := request.Extra.Header.Get(harness.SeatHeader)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "sent by " + sender}}}, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	listening := httptest.NewServer(handler)
	t.Cleanup(listening.Close)
	return listening.URL
}

func TestARealCLIInTmuxReachesItsInputBoxAndWorksWithNoPrompt(t *testing.T) {
	t.Parallel()
	for _, name := range systest.Harnesses {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term := startInTerminal(t, name, serveTool(t))

			const first = "first [[tool sendmessage {}]]"
			term.paste(first)
			term.awaitInputBox("sent by bot-1")

			outside := filepath.Join(term.Home, "outside")
			term.paste("second [[sh echo $((6*7))-written | tee ~/outside]]")
			term.awaitInputBox("42-written")
			expect.Equal(t, "the file outside the bot's folder", systest.ReadFile(t, outside), "42-written\n")

			// Both CLIs also ask the model for a title, without the tools. Only Codex gives the instructions with that.
			instructed, err := term.Model.Await(systest.Context(t), func(r *scripted.Request) bool {
				return strings.Contains(string(r.Body), "Water the tulips.") && slices.Contains(r.Prompts, first)
			})
			expect.NoError(t, err)
			request := string(instructed.Body)
			expect.Contains(t, "the request", request, "Ring the garden bell.")
			for _, tool := range []string{"EnterPlanMode", "ExitPlanMode", "AskUserQuestion"} {
				expect.Equal(t, "the model is offered "+tool, strings.Contains(request, `"name":"`+tool+`"`), false)
			}
		})
	}
}

func TestTheWrapperGivesItsFlagsToTheSeatAloneAndLeavesTheHomeAsking(t *testing.T) {
	t.Parallel()
	home, programs := t.TempDir(), t.TempDir()
	program := filepath.Join(programs, "grok")
	expect.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\necho \"$GROK_BIN $*\""), 0o700))
	launch := &pb.Launch{Harness: grok, Env: []string{"HOME=" + home, "PATH=" + programs}}
	launch.McpServers = []*pb.McpServer{{Name: "bellteam", Url: "http://127.0.0.1:4181/mcp"}}
	s := &seat{bot: runner.BotOf(launch), ledger: ledger{launched: launched{Harness: grok}}}
	expect.NoError(t, s.writeWrapper(launch))
	expect.NoError(t, Configure(clihome.Home{Env: launch.GetEnv()}, launch))

	env := s.withWrapper(withPrograms(launch.GetEnv()))
	for launchID, want := range map[string]string{"1": " --always-approve a b\n", "": " a b\n"} {
		// A shell reads the script, since a file that was just written may be too busy to execute.
		printed, err := env.With("AITERM_AGENT_LAUNCH_ID="+launchID).Command(t.Context(), "/bin/sh", env.Get("GROK_BIN"), "a b").Output()
		expect.NoError(t, err)
		expect.Equal(t, "what the CLI got", string(printed), program+want)
	}
	expect.Equal(t, "the home approves", strings.Contains(systest.ReadFile(t, filepath.Join(home, ".grok", "config.toml")), "approve"), false)
}
