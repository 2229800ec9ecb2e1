package limit

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
)

// CodeTooSlow is the fault for a body that has stalled.
const CodeTooSlow = "REQUEST_TOO_SLOW"

const (
	// leastRate is how many bytes a second a body must bring on average, once the patience is used up.
	leastRate = 4 << 10
	// answerPiece is how much of an answer a client must take within the patience.
	answerPiece = 32 << 10
)

// A call is one admitted request. It stands in for the request's body and its answer, to give each a deadline.
type call struct {
	http.ResponseWriter
	calls  *Calls
	shares []share
	held   load // calls.mu guards it.
	body   io.ReadCloser
	cancel context.CancelCauseFunc
	// due is when the body falls below leastRate.
	due time.Time

	mu sync.Mutex // Guards the rest, and the connection's deadlines.
	// isRead is set when no body is left. A read deadline would then end a call that rightly waits.
	isRead bool
	// ended says why the call was ended from outside.
	ended error
	// isFinished is set when the handler has returned, and the connection may serve another request.
	isFinished bool
}

// Deadlines bounds what net/http reads and writes by itself: a body that no route asks for, and the end of an answer.
func (c *Calls) Deadlines(next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		control := http.NewResponseController(w)
		if r.ContentLength != 0 {
			_ = control.SetReadDeadline(time.Now().Add(c.Patience))
		}
		defer func() { _ = control.SetWriteDeadline(time.Now().Add(c.Patience)) }()
		return next(w, r)
	}
}

// Unwrap lets a handler flush the answer, or take over the connection.
func (c *call) Unwrap() http.ResponseWriter { return c.ResponseWriter }

func (c *call) control() *http.ResponseController {
	return http.NewResponseController(c.ResponseWriter)
}

func (c *call) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, answerPiece) {
		if err := c.beginWrite(); err != nil {
			return written, err
		}
		n, err := c.ResponseWriter.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

func (c *call) beginWrite() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended == nil {
		_ = c.control().SetWriteDeadline(time.Now().Add(c.calls.Patience))
	}
	return c.ended
}

type requestBody struct{ call *call }

func (b requestBody) Close() error { return b.call.body.Close() }

// Read gives only errors that blame the client, so that none of them is logged as the server's.
func (b requestBody) Read(into []byte) (int, error) {
	c := b.call
	if err := c.beginRead(); err != nil {
		return 0, err
	}
	n, err := c.body.Read(into)
	c.due = c.due.Add(time.Duration(n) * time.Second / leastRate)
	if errors.Is(err, io.EOF) {
		c.mu.Lock()
		c.isRead = true
		c.mu.Unlock()
	}
	switch refusal := c.calls.take(c, load{bytes: n}); {
	case refusal != nil:
		return 0, refusal
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, fault.Invalid(CodeTooSlow, "The body arrived too slowly, so nothing was done. Send it again.")
	case err != nil && !errors.Is(err, io.EOF):
		return n, io.ErrUnexpectedEOF
	}
	return n, err
}

func (c *call) beginRead() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil || c.isRead {
		return c.ended
	}
	deadline := time.Now().Add(c.calls.Patience)
	if c.due.IsZero() {
		c.due = deadline
	} else if c.due.Before(deadline) {
		deadline = c.due
	}
	_ = c.control().SetReadDeadline(deadline)
	return nil
}

// end stops a call, whatever it waits for: another daemon, its body, or a client that does not read.
func (c *call) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isFinished {
		return
	}
	c.ended = cause
	c.cancel(cause)
	_ = c.control().SetWriteDeadline(time.Now())
	if !c.isRead {
		_ = c.control().SetReadDeadline(time.Now())
	}
}

func (c *call) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isFinished = true
}
