package main

import (
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	loginPrefix = "login-"
	// loginCode is what the owner has to type to finish a login.
	loginCode = "open sesame"
)

func models(c call) *mcp.CallToolResult {
	if _, err := findCLI(c.Harness); err != nil {
		return refusal("MODEL_CATALOG_UNAVAILABLE: " + vendorOf(c.Harness) + " の CLI が見つかりません")
	}
	return result("agent-models", object{
		"harness": c.Harness, "default_model": nil, "efforts": []string{"low", "high"}, "adapter_efforts": object{},
		"models": []object{
			{"id": "m1", "display_name": "M1", "efforts": []string{"low", "high"}, "default_effort": "low", "hidden": false},
			{"id": "m2", "display_name": nil, "efforts": []string{}, "default_effort": nil, "hidden": false},
		},
	})
}

// A login is a terminal in which a CLI signs in.
type login struct{ Typed string }

func auth(c call) *mcp.CallToolResult {
	state := func(status, id string, more object) *mcp.CallToolResult {
		fields := object{"harness": c.Harness, "status": status, "session_id": orNull(id), "url": nil, "user_code": nil, "input_required": false, "message": nil}
		maps.Copy(fields, more)
		return result("agent-auth-result", fields)
	}
	_, absent := findCLI(c.Harness)
	_, loggedOut := lasting(troubleLoggedOut)
	terminal, open := load[login](sessionFile(c.SessionID))
	switch {
	case c.Action == "cancel" && c.SessionID == "", c.Action == "start" && open:
		return refusal("AGENT_AUTH_INVALID_SESSION: session_id が不正です")
	case c.Action == "cancel":
		_ = os.Remove(sessionFile(c.SessionID))
		return state("blocked", "", nil)
	case absent != nil:
		return state("failed", "", object{"message": vendorOf(c.Harness) + " の CLI が見つかりません"})
	case c.Action == "start" && (loggedOut || c.Relogin):
		id := loginPrefix + rand.Text()
		_ = os.MkdirAll(filepath.Dir(sessionFile(id)), 0o700)
		store(sessionFile(id), login{})
		return state("waiting", id, nil)
	case c.SessionID == "" && loggedOut:
		return state("blocked", "", nil)
	case c.SessionID == "":
		return state("authenticated", "", nil)
	case !open:
		return state("failed", "", nil)
	case strings.HasPrefix(terminal.Typed, loginCode):
		_ = os.Remove(troublePath(troubleLoggedOut))
		return state("authenticated", c.SessionID, nil)
	case terminal.Typed != "":
		return state("failed", c.SessionID, object{"message": "Invalid code"})
	}
	return state("blocked", c.SessionID, object{"url": "https://example.com/device", "user_code": "ABCD-1234", "input_required": true})
}

func key(c call) *mcp.CallToolResult { return typeLogin(c, "") }

func typeLogin(c call, text string) *mcp.CallToolResult {
	terminal, open := load[login](sessionFile(c.SessionID))
	switch {
	case c.RequireAgent:
		return refusal("AGENT_SESSION_REQUIRED: " + notSent)
	case !open:
		return refusal(noSession(c.SessionID))
	}
	store(sessionFile(c.SessionID), login{terminal.Typed + text})
	return result("pty-send-result", object{"mode": "sent", "session_id": c.SessionID})
}
