package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// pageSize is small, so that a few turns need several pages.
const pageSize = 3

type recordedTurn struct {
	User        string `json:"user"`
	Assistant   string `json:"assistant"`
	Start       string `json:"turn_start,omitempty"`
	CompletedAt int64  `json:"completed_at"`
	Source      string `json:"source_sha256"`
}

func recordDir() string { return filepath.Join(os.Getenv("HOME"), ".throughline") }

func recordFile(project string) string {
	resolved, _ := filepath.EvalSymlinks(project)
	return filepath.Join(recordDir(), fmt.Sprintf("%x.jsonl", sha256.Sum256([]byte(resolved))))
}

// hookFile stands for the hooks that `throughline install` adds to the CLIs' settings.
func hookFile() string { return filepath.Join(os.Getenv("HOME"), ".claude", "hooks", "throughline") }

// recordTurn is Throughline's Stop hook.
func recordTurn(prompt, answer string) {
	if _, err := os.Stat(hookFile()); err != nil || os.MkdirAll(recordDir(), 0o700) != nil {
		return
	}
	turn := recordedTurn{prompt, answer, "prompt", time.Now().UnixMilli(), rand.Text()}
	if prompt == "" {
		turn.Start = "self"
	}
	project, _ := os.Getwd()
	appendLine(recordFile(project), turn)
}

func recordedTurns(project string) (turns []recordedTurn) {
	content, _ := os.ReadFile(recordFile(project))
	for line := range bytes.Lines(content) {
		var turn recordedTurn
		if json.Unmarshal(line, &turn) == nil {
			turns = append(turns, turn)
		}
	}
	return turns
}

func throughline(args []string) error {
	if slices.Equal(args, []string{"install"}) {
		return cmp.Or(os.MkdirAll(filepath.Dir(hookFile()), 0o700), os.WriteFile(hookFile(), nil, 0o600))
	}
	if len(args) < 4 || args[0] == "handoff-context" && (args[1] != "--project" || args[3] != "--json") {
		return errors.New("usage: throughline handoff-context --project <dir> --json")
	}
	flags := flag.NewFlagSet("throughline", flag.ExitOnError)
	option := func(name string) *string { return flags.String(name, "", "") }
	project, wire, after, through, page := option("project"), option("wire"), option("after-cursor"), option("through-cursor"), option("page-token")
	_, _, _ = option("disclosure"), option("sessions"), flags.Bool("json", false, "")
	_ = flags.Parse(args[1:])

	switch args[0] {
	case "handoff-context":
		handoff(recordedTurns(*project))
	case "observer-wait":
		for len(recordedTurns(*project)) == position(*after) {
			time.Sleep(waitPoll)
		}
		printLine(object{"schema": "throughline.observer_wait.v1", "status": "changed", "afterCursor": *after})
	case "observer-read":
		if *page != "" && (*after == "" || *through == "") {
			return errors.New(`{"status":"error","code":"E_OBSERVER_READ_ARGS"}`)
		}
		readTurns(recordedTurns(*project), cmp.Or(*wire, "v1"), *after, *through, *page)
	default:
		return fmt.Errorf("unknown command %s", args[0])
	}
	return nil
}

func cursorAt(position int) string { return "tlc1." + strconv.Itoa(position) }

func position(cursor string) int {
	at, _ := strconv.Atoi(strings.TrimPrefix(cursor, "tlc1."))
	return at
}

func handoff(turns []recordedTurn) {
	status, context := "empty", ""
	for _, turn := range turns {
		status, context = "ready", context+"Throughline remembers: "+turn.Assistant+"\n"
	}
	printLine(object{"schema": "throughline.handoff_context.v1", "status": status, "context": context})
}

func readTurns(turns []recordedTurn, wire, after, through, page string) {
	read := object{"schema": "throughline.observer_read." + wire, "throughCursor": nil, "turns": []recordedTurn{}}
	defer printLine(read)
	if status, asked := once(troubleRecord); asked || position(after) > len(turns) {
		read["status"] = cmp.Or(status, "resync_required")
		return
	}
	through = cmp.Or(through, cursorAt(len(turns)))
	from, to := position(cmp.Or(page, after)), position(through)
	read["status"], read["throughCursor"], read["page"] = "delta", through, object{"complete": true, "nextToken": nil}
	if after == "" {
		read["status"], from = "snapshot", max(0, to-10)
	} else if to-from > pageSize {
		to = from + pageSize
		read["page"] = object{"complete": false, "nextToken": cursorAt(to)}
	}
	for i := from; i < to && wire == "v1"; i++ {
		turns[i].Start, turns[i].Assistant = "", turns[i].Assistant[max(0, len(turns[i].Assistant)-1200):]
	}
	read["turns"] = turns[from:to]
}
