package acp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness"
	"bellteam/deliverd/internal/harness/acp"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// A standIn is an agent made of the SDK, for what the pinned Gemini CLI does not do. It wants Cursor's
// login, and has OpenCode's options and cost.
type standIn struct {
	signedOut, loadsNothing bool

	mu            sync.Mutex
	conn          *sdk.Connection
	authenticated bool
	model, effort string
	cost          float64
}

func (a *standIn) handle(ctx context.Context, method string, raw json.RawMessage) (any, *sdk.RequestError) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var params struct {
		MethodID, ConfigID, Value string
		Prompt                    []struct{ Text string }
	}
	_ = json.Unmarshal(raw, &params)
	switch {
	case method == "initialize":
		return json.RawMessage(`{"protocolVersion":1, "agentCapabilities":{"loadSession":true}}`), nil
	case method == "authenticate" && !a.signedOut:
		a.authenticated = params.MethodID == "cursor_login"
		return struct{}{}, nil
	case !a.authenticated, method == "session/load" && a.loadsNothing:
		return nil, sdk.NewAuthRequired(nil)
	case method == "session/load":
		for range 3000 {
			a.say(ctx, "long ago")
		}
		a.say(ctx, strings.Repeat("a", 11<<20))
	case method == "session/set_config_option" && params.ConfigID == "m":
		a.model = params.Value
	case method == "session/set_config_option":
		a.effort = params.Value
	case method == "session/prompt":
		return a.prompt(ctx, params.Prompt[len(params.Prompt)-1].Text, len(params.Prompt))
	}
	options := `{"id":"m", "category":"model", "currentValue":"` + a.model + `",
		"options":[{"group":"g", "name":"Ours", "options":[{"value":"small"}, {"value":"large", "name":"Large"}]}]}`
	if a.model == "large" {
		options += `, {"id":"e", "category":"thought_level", "currentValue":"` + a.effort + `", "options":[{"value":"low"}, {"value":"high"}]}`
	}
	return json.RawMessage(`{"sessionId":"s", "configOptions":[` + options + `]}`), nil
}

func (a *standIn) prompt(ctx context.Context, text string, blocks int) (any, *sdk.RequestError) {
	a.cost += 0.25
	a.update(ctx, fmt.Sprintf(`{"sessionUpdate":"usage_update", "cost":{"amount":%v, "currency":"USD"}}`, a.cost))
	switch text {
	case "fail":
		return nil, sdk.NewInternalError(map[string]string{"details": "Rate limit reached"})
	case "refuse":
		return json.RawMessage(`{"stopReason":"refusal"}`), nil
	}
	// The turn goes on only when this has some answer.
	_, _ = sdk.SendRequest[any](a.conn, ctx, "cursor/ask_question", struct{}{})
	a.say(ctx, fmt.Sprintf("%s at %s, from %d blocks", a.model, a.effort, blocks))
	return json.RawMessage(`{"stopReason":"end_turn", "usage":{"inputTokens":100, "cachedReadTokens":60, "outputTokens":10, "totalTokens":110}}`), nil
}

func (a *standIn) say(ctx context.Context, text string) {
	a.update(ctx, `{"sessionUpdate":"agent_message_chunk", "content":{"type":"text", "text":"`+text+`"}}`)
}

func (a *standIn) update(ctx context.Context, update string) {
	_ = a.conn.SendNotification(ctx, "session/update", json.RawMessage(`{"sessionId":"s", "update":`+update+`}`))
}

type process struct {
	io.Reader
	io.Writer
}

func (process) Wait() int { return 0 }

// host gives a seat whose CLI is the stand-in, and the ends of its turns.
func (a *standIn) host(t *testing.T, launch *pb.Launch) (*harness.Host, chan *pb.TurnEnded) {
	launch.Dir = t.TempDir()
	ended := make(chan *pb.TurnEnded, 1)
	turns := harness.NewTurns(func(event *pb.SeatEvent) {
		if event.GetTurnEnded() != nil {
			ended <- event.GetTurnEnded()
		}
	}, true)
	return &harness.Host{Launch: launch, Turns: turns, Show: func(string) {}, Spawn: func(...string) (harness.Process, error) {
		agentIn, stdin := io.Pipe()
		stdout, agentOut := io.Pipe()
		t.Cleanup(func() { _, _ = stdin.Close(), agentOut.Close() })
		a.mu.Lock()
		defer a.mu.Unlock()
		a.model, a.conn = "small", sdk.NewConnection(a.handle, agentOut, agentIn)
		return process{stdout, stdin}, nil
	}}, ended
}

func TestALongConversationIsResumedWithItsOptionsAndEachTurnHasItsOwnCost(t *testing.T) {
	host, ended := (&standIn{cost: 9}).host(t, &pb.Launch{ConversationId: "s", Model: "large", Effort: "high"})
	session, resumed, err := acp.Cursor.Runs(harness.Harness{}).Start(t.Context(), host)
	if err != nil || !resumed {
		t.Fatalf("Start gave %v, %v", resumed, err)
	}
	usage := &pb.Usage{InputTokens: 40, CachedInputTokens: 60, OutputTokens: 10, CostUsd: 0.25}
	for _, turn := range []struct {
		text, answer, code string
		usage              *pb.Usage
	}{
		// What was spent before the launch is unknown, so the first turn has no cost.
		{"fail", "", driver.CodeRateLimited, &pb.Usage{}},
		{"refuse", "", driver.CodeTurnError, &pb.Usage{CostUsd: 0.25}},
		// The instructions come along until a turn has succeeded.
		{"one", "large at high, from 2 blocks", "", usage},
		{"two", "large at high, from 1 blocks", "", usage},
	} {
		host.Turns.Expect(turn.text)
		if err := session.Send(t.Context(), &pb.Input{DeliveryId: turn.text, Text: turn.text}); err != nil {
			t.Fatal(err)
		}
		got := <-ended
		if got.GetAnswer() != turn.answer || got.GetFailure().GetCode() != turn.code || !proto.Equal(got.GetUsage(), turn.usage) ||
			!slices.Equal(got.GetDeliveryIds(), []string{turn.text}) || (got.GetUsageLimit() != nil) != (turn.code == driver.CodeRateLimited) {
			t.Errorf("got %.300s, want %+v", got, turn)
		}
	}
	if err := session.Configure(t.Context(), "small", "low"); err == nil {
		t.Error("an effort was taken for a model that has none")
	}
}

func TestAnAgentThatWantsALoginOnlyToLoadBeginsAnew(t *testing.T) {
	host, _ := (&standIn{loadsNothing: true}).host(t, &pb.Launch{ConversationId: "s"})
	if _, resumed, err := acp.Cursor.Runs(harness.Harness{}).Start(t.Context(), host); resumed || err != nil {
		t.Errorf("Start gave %v, %v", resumed, err)
	}
}

func TestEachModelIsListedWithItsOwnEfforts(t *testing.T) {
	host, _ := new(standIn).host(t, new(pb.Launch))
	got, err := acp.Agent{AuthMethod: "cursor_login", EffortsVary: true}.Runs(harness.Harness{}).Models(t.Context(), host)
	want := &pb.ModelList{DefaultModel: "small", Models: []*pb.Model{{Id: "small"}, {Id: "large", DisplayName: "Large", Efforts: []string{"low", "high"}}}}
	if err != nil || !proto.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestAnAgentThatWantsALoginIsLoggedOut(t *testing.T) {
	for name, agent := range map[string]acp.Agent{"cursor": acp.Cursor, "grok": acp.Grok} {
		host, _ := (&standIn{signedOut: true}).host(t, new(pb.Launch))
		if _, _, err := agent.Runs(harness.Harness{}).Start(t.Context(), host); !fault.Is(err, driver.CodeLoggedOut) {
			t.Errorf("%s gave %v, want %s", name, err, driver.CodeLoggedOut)
		}
	}
}
