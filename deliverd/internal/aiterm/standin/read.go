package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func read(c call) *mcp.CallToolResult {
	if !c.AgentTranscript {
		var seen Sight
		if callPane(c.SessionID, "Look", none{}, &seen) != nil {
			return refusal(noSession(c.SessionID))
		}
		return result("pty-read-result", object{"mode": "terminal", "session_id": c.SessionID, "text": seen.Screen})
	}
	agent, registered := load[registration](agentFile(c.SessionID))
	written, _ := load[transcript](agentFile(agent.LaunchID))
	completions := written.completions()
	switch {
	case !registered:
		return refusal(notRegistered(c.SessionID))
	case agent.isClaude() && written.Unanswered:
		return refusal("TRANSCRIPT_TURN_ACTIVE: agent session '" + c.SessionID + "' の turn はまだ完了していません")
	case len(completions) == 0:
		return refusal("TRANSCRIPT_UNAVAILABLE: transcript がまだありません")
	}
	last := completions[len(completions)-1]
	answer := last.Answer
	if lines := strings.Split(answer, "\n"); !c.Raw && len(lines) > 60 {
		answer = strings.Join(slices.Concat(lines[:30], []string{"…"}, lines[len(lines)-20:]), "\n")
	}
	read := result("pty-read-result", object{
		"mode": "agent_transcript", "session_id": c.SessionID, "text": answer, "turn_id": orNull(last.TurnID), "answer_empty": answer == "",
	})
	read.Content = []mcp.Content{&mcp.TextContent{Text: answer + "\n[aiterm: agent_transcript]"}}
	return read
}

func observe(c call) *mcp.CallToolResult {
	agent, registered := load[registration](agentFile(c.SessionID))
	var seen Sight
	exists := callPane(c.SessionID, "Look", none{}, &seen) == nil
	output := agent.LaunchID + ":" + strconv.Itoa(len(seen.Screen))
	activity := object{"cursor": output, "output_changed": nil, "post_startup_process_count": nil}
	if strings.HasPrefix(c.Cursor, agent.LaunchID+":") {
		activity["output_changed"] = c.Cursor != output || seen.Busy
	}
	fields := object{
		"session_id": c.SessionID, "exists": exists, "harness": orNull(agent.Harness), "launch_id": orNull(agent.LaunchID),
		"pane_alive": exists, "harness_alive": seen.Alive, "pending_child_deliveries": nil, "activity": activity,
	}
	if _, unknown := lasting(troubleCountsUnknown); exists && !unknown {
		activity["post_startup_process_count"], fields["pending_child_deliveries"] = seen.Processes, 0
	}
	_, asleep := lasting(troubleAsleep)
	switch dialog, atDialog := lasting(troubleDialog); {
	case asleep:
		fields["state"], fields["reason"], fields["harness_alive"] = "hibernated", "idle_timeout", nil
	case !exists:
		fields["state"], fields["reason"] = "missing", "session_missing"
	case !registered:
		fields["state"], fields["reason"], fields["harness_alive"] = "unknown", "plain_terminal", nil
	case !seen.Alive:
		fields["state"], fields["reason"] = "dead", "harness_exited"
	case atDialog:
		fields["state"], fields["reason"] = "blocked", dialog
	case seen.Busy:
		fields["state"], fields["reason"] = "busy", "turn_running"
	default:
		fields["state"], fields["reason"] = "idle", "composer_ready"
	}
	observed := result("pty-observe-result", fields)
	if registered && c.fromBellTeam() {
		written, _ := load[transcript](agentFile(agent.LaunchID))
		after, _ := c.meta["aiterm/interim_after"].(float64)
		observed.Meta = mcp.Meta{"aiterm/interim_words": object{
			"schema": "aiterm.interim-words.v1", "session_id": c.SessionID, "launch_id": agent.LaunchID, "event_cursor": written.Dispatch,
			"last_seq": len(written.Words), "words": written.Words[min(int(after), len(written.Words)):],
		}}
	}
	return observed
}
