package events

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"bellteam/gateway/internal/access"
	"bellteam/internal/network/handover"
	"bellteam/internal/wait"
)

const (
	// A client is dropped when this many bytes wait for it, or one write takes writeTimeout.
	maxBacklog   = 16 << 20
	writeTimeout = 30 * time.Second
	// batchBytes is how much is gathered into one write. A socket takes that much whole unless its
	// client lags, which matters because a write that is cut short cannot be handed over.
	batchBytes = 16 << 10
	// handOverGrace is how long a write that is under way may hold up the next gateway.
	handOverGrace = time.Second
)

// A form is which events a stream gets.
type form string

const (
	plainForm  form = "plain"
	detailForm form = "detail"
)

var (
	errHungUp    = errors.New("the client has gone")
	errSignedOut = errors.New("the client's token no longer counts")
	errLagging   = errors.New("the client does not keep up")
)

type stream struct {
	hub  *Hub
	conn *handover.Stream
	form form
	// id is the last that the client was sent.
	id string
	// until is when the Access token that let it in expires. It is zero for any other client.
	until time.Time
	// ground is what else has let it in.
	ground access.Ground
	// open ends with the stream's time in this process, and its cause says why.
	open context.Context
	end  context.CancelCauseFunc
	wake chan struct{}

	// These are guarded by hub.mu.
	queue   []*frame
	backlog int
}

func (h *Hub) newStream(conn *handover.Stream, form form) *stream {
	s := &stream{hub: h, conn: conn, form: form, wake: make(chan struct{}, 1)}
	s.open, s.end = context.WithCancelCause(h.running)
	return s
}

// serve calls begin with the cursor from which the stream gets live events, and then sends those.
func (s *stream) serve(begin func(at cursor) error) {
	defer s.hub.unsubscribe(s)
	go func() {
		s.conn.AwaitHangUp()
		s.end(errHungUp)
	}()
	defer context.AfterFunc(s.open, s.shortenWrite)()
	if !s.until.IsZero() {
		defer time.AfterFunc(time.Until(s.until), func() { s.end(errSignedOut) }).Stop()
	}
	defer s.hub.monitor.AfterEnd(s.ground, func() { s.end(errSignedOut) })()

	err := begin(s.hub.subscribe(s))
	for err == nil {
		select {
		case <-s.wake:
			err = s.write(s.dequeue())
		case <-s.open.Done():
			err = s.open.Err()
		}
	}
	s.end(err)
	switch cause := context.Cause(s.open); {
	case errors.Is(cause, errLagging), errors.Is(cause, os.ErrDeadlineExceeded):
		slog.Warn("dropped a stream whose client does not keep up")
		s.conn.Close()
	case s.hub.running.Err() != nil && !errors.Is(cause, errSignedOut):
		s.conn.Leave()
	default:
		s.conn.Close()
	}
}

// shortenWrite cuts short the write that is under way.
func (s *stream) shortenWrite() { s.conn.SetWriteDeadline(time.Now().Add(handOverGrace)) }

func (s *stream) enqueueLocked(f *frame) {
	if s.backlog > maxBacklog {
		s.end(errLagging)
		return
	}
	s.queue = append(s.queue, f)
	s.backlog += f.cost()
	wait.Nudge(s.wake)
}

func (s *stream) dequeue() (frames []*frame) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	frames, s.queue, s.backlog = s.queue, nil, 0
	return frames
}

func (s *stream) write(frames []*frame) error {
	for len(frames) > 0 {
		var batch net.Buffers
		for size := 0; len(frames) > 0 && (size == 0 || size+len(frames[0].text) <= batchBytes); frames = frames[1:] {
			batch = append(batch, frames[0].text)
			size += len(frames[0].text)
			s.id = cmp.Or(frames[0].id, s.id)
		}
		s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
		// Checked after the deadline is set, since that may have undone shortenWrite.
		ended := s.open.Err()
		if errors.Is(context.Cause(s.open), errSignedOut) {
			return errSignedOut
		}
		if ended != nil {
			s.shortenWrite()
		}
		// Even a stream that has ended gets one write, so that a new one is handed over with its head.
		if err := cmp.Or(s.conn.Write(batch, s.note()), ended); err != nil {
			return err
		}
	}
	return nil
}

// note is all that the next gateway knows of a stream, such as "detail@1800000000 deliverd:12" or
// "plain#network ".
func (s *stream) note() string {
	head := string(s.form)
	if !s.until.IsZero() {
		head += "@" + strconv.FormatInt(s.until.Unix(), 10)
	}
	if s.ground != "" {
		head += "#" + string(s.ground)
	}
	return head + " " + s.id
}

func (s *stream) readNote(note string) {
	head, id, _ := strings.Cut(note, " ")
	head, ground, _ := strings.Cut(head, "#")
	name, until, _ := strings.Cut(head, "@")
	s.form, s.ground, s.id = form(name), access.Ground(ground), id
	if seconds, err := strconv.ParseInt(until, 10, 64); err == nil {
		s.until = time.Unix(seconds, 0)
	}
}
