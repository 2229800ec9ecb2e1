package route

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

// A counter is a route that takes a minute, and answers with the number of times that it has run.
type counter struct {
	http.Handler
	requestIDs []string
}

func newCounter() *counter {
	c := new(counter)
	count := func(r *http.Request, request *pb.Delta) (*pb.Delta, error) {
		c.requestIDs = append(c.requestIDs, rpc.RequestID(r.Context()))
		time.Sleep(time.Minute)
		if request.GetText() == "refuse" {
			return nil, fault.Conflict("REFUSED", "Not now.")
		}
		return &pb.Delta{Text: "run " + strconv.Itoa(len(c.requestIDs))}, r.Context().Err()
	}
	c.Handler = httpio.Guard(Table{
		Routes:  []Route{Reply("POST /{botId}", count)},
		Admit:   func(next httpio.Handler) httpio.Handler { return httpio.As(rpc.Owner, next) },
		Repeats: new(Repeats),
	}.Handler())
	return c
}

func (c *counter) post(ctx context.Context, path, key, text string) string {
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(`{"text":"`+text+`"}`))
	r.Header.Set(IdempotencyKey.Name, key)
	w := httptest.NewRecorder()
	c.ServeHTTP(w, r)
	return w.Body.String()
}

func TestAWriteRunsOnceForEachKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		for _, step := range []struct{ name, path, key, text, want string }{
			{"the first attempt", "/a", "one", "x", "run 1"},
			{"a repeat", "/a", "one", "x", "run 1"},
			{"another body", "/a", "one", "y", "IDEMPOTENCY_KEY_REUSED"},
			{"another key", "/a", "two", "x", "run 2"},
			{"another path", "/b", "one", "x", "run 3"},
			{"no key", "/a", "", "x", "run 4"},
			{"no key again", "/a", "", "x", "run 5"},
			{"a refusal", "/a", "three", "refuse", "REFUSED"},
			{"after a refusal", "/a", "three", "x", "run 7"},
			{"a long key", "/a", strings.Repeat("k", 256), "x", "IDEMPOTENCY_KEY_INVALID"},
		} {
			if got := c.post(t.Context(), step.path, step.key, step.text); !strings.Contains(got, step.want) {
				t.Errorf("%s gave %s, want %s", step.name, got, step.want)
			}
		}
	})
}

func TestARepeatWaitsForTheAttemptWhoseClientHungUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		ctx, hangUp := context.WithCancel(t.Context())
		go c.post(ctx, "/a", "one", "x")
		synctest.Wait()
		hangUp()

		if got := c.post(t.Context(), "/a", "one", "x"); !strings.Contains(got, "run 1") {
			t.Errorf("the repeat gave %s, want the first attempt's answer", got)
		}
	})
}

func TestALateRepeatHasTheFirstAttemptsRequestID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		c.post(t.Context(), "/a", "one", "x")
		time.Sleep(repeatTime + time.Second)
		c.post(t.Context(), "/a", "one", "x")

		if len(c.requestIDs) != 2 || c.requestIDs[0] != c.requestIDs[1] {
			t.Errorf("the request ids are %q, want the same one twice", c.requestIDs)
		}
	})
}
