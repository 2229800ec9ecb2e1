package rpc

import (
	"path"
	"strings"
	"sync"

	"google.golang.org/grpc/status"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// A tally counts the calls that a server has answered.
type tally struct {
	mu     sync.Mutex
	counts map[outcome]int64
}

type outcome struct{ method, code string }

func (t *tally) add(fullMethod string, err error) {
	code := strings.ToUpper(status.Code(err).String())
	if shown, ok := fault.As(err); ok {
		code = fault.PublicCode(shown.Code)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[outcome]int64{}
	}
	t.counts[outcome{path.Base(fullMethod), code}]++
}

// Calls gives the counts, in no order.
func (t *tally) Calls() (calls []*pb.CallCount) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for o, count := range t.counts {
		calls = append(calls, &pb.CallCount{Method: o.method, Code: o.code, Count: count})
	}
	return calls
}
