package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	notSent  = "文字列は送信していません。"
	maxBytes = 65536
	notReady = "AGENT_INPUT_NOT_READY: agent session 'ID' の claude TUI が入力受付状態になりません。" + notSent + "\nstate=blocked reason=unrecognized_screen"
)

var controlSequence = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z~]|[\x00-\x08\x0b-\x1f]`)

// sendRefusals are the failures of a send that a test can ask for. ID stands for the session.
var sendRefusals = map[string]struct {
	words string
	typed bool
}{
	"not-ready":    {words: notReady},
	"busy":         {words: "AGENT_SEND_BUSY: agent session 'ID' は別の送信を処理中です。" + notSent},
	"limit-dialog": {words: "利用上限のダイアログが開いています。" + notSent},
	"menu":         {words: "CLAUDE_SELECT_MENU_OPEN: vendor=claude session='ID'"},
	"hook":         {words: "USER_HOOK_BLOCKED: beforeSubmitPrompt"},
	"steer":        {words: "STEER_NOT_QUEUED vendor=grok", typed: true},
	"quoting":      {words: "STEER_STILL_QUEUED vendor=cursor\n> AGENT_SESSION_REQUIRED: " + notSent, typed: true},
	"unheard-of":   {words: "tmux が応答しません", typed: true},
}

func send(c call) *mcp.CallToolResult {
	if strings.HasPrefix(c.SessionID, loginPrefix) {
		return typeLogin(c, c.Text)
	}
	if happens(troubleUnregistered) {
		_ = os.Remove(agentFile(c.SessionID))
	}
	if happens(troubleSessionDies) {
		hangUp(c.SessionID)
	}
	message := Message{ID: rand.Text(), Text: strings.Join(append([]string{c.Text}, c.Image...), "\n")}
	if !c.Raw {
		message.Text = controlSequence.ReplaceAllString(message.Text, "")
	}
	agent, registered := load[registration](agentFile(c.SessionID))
	if refused := checkSend(c, message, agent, registered); refused != "" {
		return refusal(strings.ReplaceAll(refused, "'ID'", "'"+c.SessionID+"'"))
	}
	asked, _ := once(troubleRefuse)
	refused := sendRefusals[asked]
	refused.words = strings.ReplaceAll(refused.words, "'ID'", "'"+c.SessionID+"'")
	if refused.words != "" && !refused.typed {
		return refusal(refused.words)
	}

	dies, _ := once(troubleDie)
	if dies == "before" {
		os.Exit(1)
	}
	message.Residue, message.Dropped, message.KillFirst = happens(troubleResidue), happens(troubleDropped), happens(troubleCLIDies)
	message.Late = happens(troubleLate)
	var typed Typed
	if err := callPane(c.SessionID, "Type", message, &typed); err != nil {
		return refusal(err.Error())
	}
	for _, held := lasting(troubleHoldReceipt); held; _, held = lasting(troubleHoldReceipt) {
		time.Sleep(waitPoll)
	}
	switch {
	case dies == "after":
		os.Exit(1)
	case refused.typed:
		return refusal(refused.words)
	case !registered:
		return result("pty-send-result", object{"mode": "sent", "session_id": c.SessionID})
	}
	return receipt(c, agent, message, typed)
}

func checkSend(c call, message Message, agent registration, registered bool) (refused string) {
	var seen Sight
	absent := callPane(c.SessionID, "Look", none{}, &seen) != nil
	switch {
	case !registered && c.RequireAgent:
		return "AGENT_SESSION_REQUIRED: session 'ID' は agent session ではありません。" + notSent
	case absent && !registered:
		return noSession("ID")
	case absent:
		return strings.Replace(notReady, "NOT_READY", "TARGET_UNAVAILABLE", 1)
	case registered && !seen.Alive:
		return notReady
	case len(message.Text) > maxBytes:
		return "text が65536 bytesを超えています"
	}
	for i, path := range c.Image {
		if _, err := os.Stat(path); err != nil {
			return fmt.Sprintf("image[%d] が見つかりません: %s", i, path)
		}
	}
	return ""
}

func receipt(c call, agent registration, message Message, typed Typed) *mcp.CallToolResult {
	self, _ := os.Executable()
	args := []string{"wait", "--session", c.SessionID, "--cursor", strconv.Itoa(typed.Cursor)}
	fields := object{
		"mode": "agent_dispatch", "session_id": c.SessionID, "launch_id": agent.LaunchID,
		"vendor": vendorOf(agent.Harness), "harness": agent.Harness, "submit_residue": message.Residue,
	}
	if typed.Steer {
		fields["mode"], args = "agent_steer", append(args, "--input-ref", message.ID)
	}
	fields["event_cursor"], fields["wait_process"] = typed.Cursor, object{"executable": self, "args": args}
	return result("pty-send-result", fields)
}
