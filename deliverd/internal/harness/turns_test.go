package harness_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// A listener checks the events as they come, the way deliverd relies on them.
type listener struct {
	t       *rapid.T
	running bool
	ended   []string // deliveries
	heard   []string // words
	cards   []string // open permission requests
}

func (l *listener) hear(event *pb.SeatEvent) {
	switch e := event.GetEvent().(type) {
	case *pb.SeatEvent_PermissionAsked:
		l.cards = append(l.cards, e.PermissionAsked.GetId())
		return
	case *pb.SeatEvent_PermissionWithdrawn:
		l.closeCard(e.PermissionWithdrawn)
		return
	}
	if starts := event.GetTurnStarted() != nil; starts == l.running {
		l.t.Fatalf("%v came while running was %v", event, l.running)
	}
	ended := event.GetTurnEnded()
	if ended.GetFailure() != nil && ended.GetAnswer() != "" || ended != nil && len(l.cards) > 0 {
		l.t.Fatalf("%v came with these cards open: %v", event, l.cards)
	}
	l.running = ended == nil
	l.ended = append(l.ended, ended.GetDeliveryIds()...)
	l.heard = append(l.heard, strings.Fields(event.GetInterimWords()+ended.GetAnswer())...)
}

func (l *listener) closeCard(id string) {
	at := slices.Index(l.cards, id)
	if at < 0 {
		l.t.Fatalf("request %s is not open", id)
	}
	l.cards = slices.Delete(l.cards, at, at+1)
}

func TestNothingIsLostOrDoubledInAnyOrderOfReports(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := &listener{t: t}
		turns := harness.NewTurns(l.hear, true)
		var sent, said []string
		var asked int
		answers := map[int]int{}
		anyDelivery := func(t *rapid.T) string { return fmt.Sprint("d", rapid.IntRange(0, len(sent)).Draw(t, "delivery")) }
		t.Repeat(map[string]func(*rapid.T){
			"send": func(*rapid.T) {
				sent = append(sent, fmt.Sprint("d", len(sent)))
				turns.Expect(sent[len(sent)-1])
			},
			"say": func(*rapid.T) {
				said = append(said, fmt.Sprint("w", len(said)))
				turns.Say(said[len(said)-1])
			},
			"ask": func(*rapid.T) {
				asked++
				key := asked
				turns.Ask(fmt.Sprint(key), nil, nil, func(bool, string) { answers[key]++ })
			},
			"decide": func(t *rapid.T) {
				id := fmt.Sprint(rapid.IntRange(0, 2*asked).Draw(t, "request"))
				if slices.Contains(l.cards, id) {
					l.closeCard(id)
				}
				turns.Decide(id, true, "")
			},
			"withdraw": func(t *rapid.T) { turns.Withdraw(fmt.Sprint(rapid.IntRange(0, asked).Draw(t, "key"))) },
			"take":     func(t *rapid.T) { turns.Begin(anyDelivery(t)) },
			"drop":     func(t *rapid.T) { turns.Drop(anyDelivery(t), harness.Stopped()) },
			"stream":   func(*rapid.T) { turns.Stream("live") },
			"go on":    func(*rapid.T) { turns.GoOn() },
			"end":      func(*rapid.T) { turns.End(nil, nil) },
			"fail":     func(*rapid.T) { turns.End(harness.Stopped(), nil) },
		})
		turns.Begin(sent...)
		turns.End(nil, nil)

		if !slices.Equal(slices.Sorted(slices.Values(l.ended)), slices.Sorted(slices.Values(sent))) {
			t.Errorf("turns took %v, want each of %v once", l.ended, sent)
		}
		if !slices.Equal(l.heard, said) {
			t.Errorf("heard %v, want %v", l.heard, said)
		}
		for key, times := range answers {
			if times != 1 {
				t.Errorf("request %d was answered %d times", key, times)
			}
		}
	})
}

func TestRequestFromTheBackgroundOutlivesTheTurn(t *testing.T) {
	var latest string
	turns := harness.NewTurns(func(event *pb.SeatEvent) { latest = event.GetPermissionAsked().GetId() }, true)
	allowed := false
	turns.Begin()
	turns.Ask("subagent", nil, nil, func(allow bool, _ string) { allowed = allow })
	turns.End(nil, nil)
	turns.Decide(latest, true, "")
	if !allowed {
		t.Error("the request was not put to the owner again after its turn")
	}
}

func TestLoginCommandSurvivesAShell(t *testing.T) {
	host := harness.Host{
		Harness: harness.Harness{Title: "Codex", Login: "login", HomeVariable: "CODEX_HOME"},
		Path:    "/opt/my tools/codex",
		Launch:  &pb.Launch{Env: []string{"HOME=/old", "HOME=/srv/Aoi's $team"}},
	}
	const want = "`HOME='/srv/Aoi'\\''s $team' '/opt/my tools/codex' login`"
	if got := host.LoggedOut("").Message; !strings.Contains(got, want) {
		t.Errorf("got %s, want %s in it", got, want)
	}
}
