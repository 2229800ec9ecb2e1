package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// A registration makes a session an agent's. It and the session can each be lost without the other.
type registration struct{ LaunchID, Harness string }

func (r registration) isClaude() bool { return r.Harness == "claude-code" }

// A session says how to reach a pane.
type session struct {
	PID     int
	Address string
}

// A transcript is what a CLI has written of its turns, which the waiter and the reads go by.
type transcript struct {
	Endings []ending
	// Dispatch is the event cursor of the latest dispatch, and Words are the interim words since.
	Dispatch *int
	Words    []word
	// Unanswered says that no turn has ended since that dispatch.
	Unanswered bool
	Dropped    []string
}

type word struct {
	Seq  int    `json:"seq"`
	Text string `json:"text"`
	Kind string `json:"kind"`
}

type ending struct {
	TurnID, Answer, Error string
	RateLimited           bool
	At                    time.Time
	// Placements has the messages that the turn took.
	Placements map[string]string
	// Silent is set for a failure of Claude Code, which writes no completion.
	Silent bool
}

func (t transcript) completions() []ending {
	return slices.DeleteFunc(slices.Clone(t.Endings), func(e ending) bool { return e.Silent })
}

func stateBase() string {
	for _, name := range []string{"AITERM_STATE_BASE", "XDG_RUNTIME_DIR"} {
		if info, err := os.Stat(os.Getenv(name)); err == nil && info.IsDir() {
			return os.Getenv(name)
		}
	}
	return os.TempDir()
}

func agentFile(name string) string {
	return filepath.Join(stateBase(), fmt.Sprint("aiterm-mcp-", os.Getuid()), "agents", name+".json")
}

func sessionFile(id string) string {
	return filepath.Join(os.TempDir(), "claude-tmux-sockets", id+".json")
}

func load[T any](path string) (value T, found bool) {
	content, err := os.ReadFile(path)
	return value, err == nil && json.Unmarshal(content, &value) == nil
}

func store(path string, value any) {
	content, _ := json.Marshal(value)
	// A test that has ended has removed the folder.
	_ = renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

func appendLine(path string, value any) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = json.NewEncoder(file).Encode(value)
		_ = file.Close()
	}
}

func printLine(value any) { _ = json.NewEncoder(os.Stdout).Encode(value) }

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func vendorOf(harness string) string {
	vendor, _, _ := strings.Cut(harness, "-")
	return vendor
}
