package codex

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// Codex writes replies and notifications from different tasks, so a reply to turn/start can come
// before the turn ahead has ended, or just after its own has.
func TestEachDeliveryEndsOnceWhereverItsReplyFalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		got, want := map[string]string{}, map[string]string{}
		var answers, wantAnswers string
		turns := harness.NewTurns(func(event *pb.SeatEvent) {
			answers += event.GetTurnEnded().GetAnswer()
			for _, id := range event.GetTurnEnded().GetDeliveryIds() {
				got[id] += event.GetTurnEnded().GetAnswer() + event.GetTurnEnded().GetFailure().GetCode()
			}
			if strings.Contains(event.String(), "subagent") {
				t.Errorf("a subagent was heard: %v", event)
			}
		}, true)
		s := newSession(&harness.Host{Turns: turns, Show: func(string) {}}, harness.NewConn(nil))
		s.threadID = "main"

		var frames []string
		for n := range rapid.IntRange(1, 4).Draw(t, "turns") {
			turn, earliest := fmt.Sprint("turn", n), max(0, len(frames)-2)
			notify := func(thread, method, fields string) {
				frames = append(frames, fmt.Sprintf(`{"method":%q,"params":{"threadId":%q,"turnId":%q,%s}}`, method, thread, turn, fields))
			}
			status := rapid.SampledFrom([]string{"completed", "interrupted", "failed"}).Draw(t, "status")
			if status == "completed" {
				wantAnswers += "answer of " + turn
			}
			var deliveries []string // none, in a turn that Codex starts by itself
			notify("main", "turn/started", `"turn":{"id":"`+turn+`"}`)
			for d := range rapid.IntRange(0, 3).Draw(t, "deliveries") {
				id := fmt.Sprint(turn, "-", d)
				deliveries = append(deliveries, id)
				turns.Expect(id)
				want[id] = map[string]string{"completed": "answer of " + turn, "interrupted": "STOPPED", "failed": "TURN_ERROR"}[status]
				if status == "completed" || rapid.Bool().Draw(t, "read") {
					notify("main", "item/started", `"item":{"type":"userMessage","clientId":"`+id+`"}`)
				}
			}
			notify("main", "item/completed", `"item":{"type":"agentMessage","phase":"final_answer","text":"answer of `+turn+`"}`)
			notify("other", "item/completed", `"item":{"type":"agentMessage","text":"subagent"}`)
			notify("other", "turn/completed", `"turn":{"id":"`+turn+`","status":"failed","error":{"message":"subagent"}}`)
			notify("main", "turn/completed", `"turn":{"id":"`+turn+`","status":"`+status+`"}`)
			for _, id := range deliveries {
				reply := fmt.Sprintf(`{"id":%q,"result":{"turn":{"id":%q}}}`, sendPrefix+id, turn)
				frames = slices.Insert(frames, rapid.IntRange(earliest, len(frames)).Draw(t, "place"), reply)
			}
		}
		for _, frame := range frames {
			s.handle([]byte(frame))
		}
		if answers != wantAnswers {
			t.Errorf("the answers were %q, want %q", answers, wantAnswers)
		}
		if !maps.Equal(got, want) || len(s.promises) > 0 {
			t.Errorf("got %v, want %v; still promised: %v", got, want, s.promises)
		}
	})
}
