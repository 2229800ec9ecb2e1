package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/deliverd/internal/driver"
)

var overrides = map[string]string{"claude-code": "CLAUDE_BIN", "codex-cli": "CODEX_BIN", "grok-cli": "GROK_BIN", "cursor-cli": "CURSOR_AGENT_BIN"}

func findCLI(harness string) (string, error) {
	return exec.LookPath(cmp.Or(os.Getenv(overrides[harness]), strings.Replace(vendorOf(harness), "cursor", "cursor-agent", 1)))
}

func launch(c call) *mcp.CallToolResult {
	program, notFound := findCLI(c.Harness)
	switch {
	case c.Model != nil && *c.Model == "":
		return refusal("model は空にできません")
	case c.Effort == "ultracode", c.Harness == "cursor-cli" && c.Effort != "" && c.Model == nil:
		return refusal("reasoning_effort '" + c.Effort + "' は使えません")
	case callPane(c.SessionName, "Look", none{}, new(Sight)) == nil:
		return refusal("SESSION_EXISTS: session '" + c.SessionName + "' は既に存在します")
	case c.Harness == "cursor-cli" && isLoggedOut():
		return refusal("AGENT_LAUNCH_NOT_STARTED: AGENT_AUTH_REQUIRED: Cursor")
	case notFound != nil:
		return refusal(vendorOf(c.Harness) + " の CLI が見つかりません")
	}

	id := make([]byte, 16)
	_, _ = rand.Read(id)
	plan := plan{registration: registration{fmt.Sprintf("%x", id), c.Harness}, Session: c.SessionName, Program: program, Effort: c.Effort}
	if c.Model != nil {
		plan.Model = *c.Model
	}
	code, err := startPane(plan, c.Cwd)
	if err != nil {
		return refusal(err.Error())
	}
	store(agentFile(c.SessionName), plan.registration)

	startup := object{"status": "not_checked"}
	if c.TrustProject {
		if reason := blockedBy(plan, code); reason != "" {
			closeSession(call{SessionID: c.SessionName})
			return refusal("AGENT_STARTUP_BLOCKED: 起動の途中の画面で止まったため、作った席を閉じました。reason=" + reason + "\n…")
		}
		startup = object{"status": "ready", "reason": "composer_ready"}
	}
	return result("agent-launch-result", object{
		"harness": c.Harness, "provider": vendorOf(c.Harness), "session_id": c.SessionName,
		"event_cursor": nil, "wait_process": nil, "startup": startup,
	})
}

// blockedBy gives the reason why a CLI has not reached its input box, if any. code is the fault of its start.
func blockedBy(plan plan, code string) string {
	switch {
	case code == driver.CodeLoggedOut && plan.isClaude():
		return "vendor_onboarding_required"
	case code == driver.CodeLoggedOut:
		return "startup_dialog"
	case code != "":
		return "harness_exited"
	}
	reason, _ := once(troubleBlocked)
	return reason
}

// startPane gives the code of the fault with which the CLI would not start, if any.
func startPane(plan plan, dir string) (code string, err error) {
	self, err := os.Executable()
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(agentFile("")), 0o700), os.MkdirAll(filepath.Dir(sessionFile("")), 0o700)); err != nil {
		return "", err
	}
	planned, _ := json.Marshal(plan)
	pane := exec.Command(self, "pane")
	pane.Dir, pane.Stdin, pane.SysProcAttr = dir, bytes.NewReader(planned), &syscall.SysProcAttr{Setsid: true}
	pane.Env = append(os.Environ(), "AITERM_SESSION_ID="+plan.Session, "AITERM_AGENT_LAUNCH_ID="+plan.LaunchID, "AITERM_STATE_BASE="+stateBase())
	report, err := pane.StdoutPipe()
	if err = cmp.Or(err, pane.Start()); err != nil {
		return "", err
	}
	err = json.NewDecoder(report).Decode(&code)
	go func() { _ = pane.Wait() }()
	return code, err
}

func callPane(id, method string, argument, reply any) error {
	found, _ := load[session](sessionFile(id))
	pane, err := rpc.Dial("tcp", found.Address)
	if err != nil {
		return err
	}
	defer pane.Close()
	return pane.Call("Pane."+method, argument, reply)
}

func configure(c call) *mcp.CallToolResult {
	agent, registered := load[registration](agentFile(c.SessionID))
	settings := Settings{Effort: c.Effort}
	if c.Model != nil {
		settings.Model = *c.Model
	}
	switch {
	case !registered:
		return refusal(notRegistered(c.SessionID))
	case settings == Settings{}, agent.Harness == "cursor-cli" && settings.Model == "":
		return refusal("model を指定してください")
	}
	if err := callPane(c.SessionID, "Configure", settings, &none{}); err != nil {
		return refusal("agent session '" + c.SessionID + "' は入力待ちではありません")
	}
	return result("agent-configure-result", object{"session_id": c.SessionID, "harness": agent.Harness, "model": c.Model, "reasoning_effort": orNull(c.Effort)})
}

func closeSession(c call) *mcp.CallToolResult {
	if happens(troublePasting) {
		return refusal("session '" + c.SessionID + "' は送信中のため close できません")
	}
	outcome := "already_closed"
	if hangUp(c.SessionID) {
		outcome = "closed"
	}
	_ = os.Remove(agentFile(c.SessionID))
	return result("pty-close-result", object{"session_id": c.SessionID, "outcome": outcome})
}

// hangUp ends a session as tmux does, which leaves running whatever ignores that.
func hangUp(id string) (existed bool) {
	existed = callPane(id, "Look", none{}, new(Sight)) == nil
	if found, _ := load[session](sessionFile(id)); existed {
		_ = syscall.Kill(found.PID, syscall.SIGHUP)
	}
	_ = os.Remove(sessionFile(id))
	return existed
}
