package route

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"sync"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/rpc"
)

// IdempotencyKey marks the requests that are attempts at one write.
var IdempotencyKey = Header("Idempotency-Key", "A repeat with the same key gives the first result and does nothing.")

const (
	maxKeyBytes = 255
	// repeatTime is how long a write may go on without its client, and how long its answer is then kept.
	repeatTime     = 10 * time.Minute
	maxKeptAnswers = 1000
	maxKeptBytes   = 64 << 10
)

var errPanicked = errors.New("the first attempt at this write panicked")

// Repeats makes all attempts at a write, which have the same IdempotencyKey, one request.
//
// They get the same request id, by which the daemons find what an earlier attempt has made, however long ago.
// That does not cover a write that makes nothing, such as a stop or a restart. So Repeats also keeps recent answers.
type Repeats struct {
	mu sync.Mutex
	// writes are those under way and those that lately succeeded, by request id.
	writes map[string]*write
}

type write struct {
	digest [sha256.Size]byte
	// done is closed once response and err are set.
	done     chan struct{}
	response proto.Message
	err      error
}

// identify gives a write that has a key the request id which follows from it.
func (p *Repeats) identify(x exchange) (exchange, error) {
	key := x.r.Header.Get(IdempotencyKey.Name)
	if p == nil || key == "" || x.route.method() == http.MethodGet || x.route.open {
		return x, nil
	}
	if len(key) > maxKeyBytes || !utf8.ValidString(key) {
		return x, fault.Invalid("IDEMPOTENCY_KEY_INVALID",
			"Idempotency-Key must be text of at most %d bytes, such as a UUID.", maxKeyBytes)
	}
	caller := rpc.PrincipalOf(x.r.Context())
	ctx := rpc.KeyedRequest(x.r.Context(), caller.BotID, caller.AccountID, x.r.Method, x.r.URL.RequestURI(), key)
	x.w.Header().Set(httpio.RequestHeader, rpc.RequestID(ctx))
	x.r, x.repeats = x.r.WithContext(ctx), p
	return x, nil
}

// once calls answer, unless another attempt at the same write is under way or has succeeded.
func (x exchange) once(request proto.Message, answer func(*http.Request) (proto.Message, error)) (proto.Message, error) {
	if x.repeats == nil {
		return answer(x.r)
	}
	id, own := rpc.RequestID(x.r.Context()), &write{done: make(chan struct{}), err: errPanicked}
	// The files of a form are spooled under new names each time, so two attempts never look alike.
	if !x.route.takesForm {
		encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(request)
		own.digest = sha256.Sum256(encoded)
	}
	if first := x.repeats.begin(id, own); first != own {
		return first.await(x.r.Context(), own)
	}
	defer x.repeats.end(id, own)
	// A client that hangs up will ask again. A slow write that began anew each time would never end.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(x.r.Context()), repeatTime)
	defer cancel()
	own.response, own.err = answer(x.r.WithContext(ctx))
	return own.response, own.err
}

// begin gives the first attempt with this id, which is attempt itself unless there was one before.
func (p *Repeats) begin(id string, attempt *write) *write {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.writes == nil {
		p.writes = map[string]*write{}
	}
	if p.writes[id] == nil {
		p.writes[id] = attempt
	}
	return p.writes[id]
}

func (p *Repeats) end(id string, first *write) {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(first.done)
	if first.err != nil || proto.Size(first.response) > maxKeptBytes || len(p.writes) > maxKeptAnswers {
		delete(p.writes, id)
		return
	}
	time.AfterFunc(repeatTime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.writes, id)
	})
}

func (w *write) await(ctx context.Context, repeat *write) (proto.Message, error) {
	if repeat.digest != w.digest {
		return nil, fault.Conflict("IDEMPOTENCY_KEY_REUSED",
			"This Idempotency-Key came with another body before, so nothing was done. Give each write a new key.")
	}
	select {
	case <-w.done:
		return w.response, w.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
