package main

import (
	"flag"
	"fmt"
	"slices"
	"time"
)

const waitPoll = 20 * time.Millisecond

var exitStatuses = map[string]int{"done": 0, "timeout": 3, "closed": 4, "running": 5, "rate_limited": 6, "error": 7, "not_taken": 8}

// wait only reads files, so it never learns that a CLI or a session has died.
func wait(args []string) (status int) {
	flags := flag.NewFlagSet("aiterm-wait", flag.ExitOnError)
	id, cursor := flags.String("session", "", ""), flags.Int("cursor", 0, "")
	steer, timeout := flags.String("input-ref", "", ""), flags.Int("timeout", 600, "")
	_ = flags.Parse(args)
	began := time.Now()
	if line, asked := once(troubleWaiter); asked {
		fmt.Println(line)
		return 1
	}
	agent, registered := load[registration](agentFile(*id))
	if !registered {
		printLine(object{"ok": false, "code": "AITERM_WAIT_FAILED", "message": notRegistered(*id)})
		return 1
	}
	line := object{"schema": "aiterm.agent-wait-result.v1", "session_id": *id, "launch_id": agent.LaunchID, "harness": agent.Harness}
	report := func(outcome string) int {
		line["outcome"] = outcome
		printLine(line)
		return exitStatuses[outcome]
	}
	for ; ; time.Sleep(waitPoll) {
		written, _ := load[transcript](agentFile(agent.LaunchID))
		_, registered := load[registration](agentFile(*id))
		switch ended, found := written.find(*cursor, *steer, began); {
		case found:
			return report(ended.describe(line, *steer))
		case slices.Contains(written.Dropped, *steer):
			return report("not_taken")
		case !registered:
			return report("closed")
		case *timeout == 0:
			return report("running")
		case time.Since(began) > time.Duration(*timeout)*time.Second:
			return report("timeout")
		}
	}
}

// find gives the first completion after the cursor, or the end of the turn that took a steer. An error
// of Claude Code counts only if it was written while this waiter ran.
func (t transcript) find(cursor int, steer string, began time.Time) (ending, bool) {
	completed := 0
	for _, e := range t.Endings {
		if completed >= cursor && (steer == "" || e.Placements[steer] != "") && (!e.Silent || e.At.After(began)) {
			return e, true
		}
		if !e.Silent {
			completed++
		}
	}
	return ending{}, false
}

func (e ending) describe(line object, steer string) (outcome string) {
	line["turn_id"], line["at"] = orNull(e.TurnID), e.At
	if steer != "" {
		line["steer"] = object{"placement": e.Placements[steer]}
	}
	switch {
	case e.RateLimited:
		line["rate_limit"] = e.Error
		return "rate_limited"
	case e.Error != "":
		line["error"] = e.Error
		return "error"
	}
	return "done"
}
