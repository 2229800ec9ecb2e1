package events

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"net/http"

	"bellteam/gateway/internal/access"
	"bellteam/internal/fault"
	"bellteam/internal/network/handover"
)

// Open answers a request with a stream, which goes on after Open has returned.
func (h *Hub) Open(w http.ResponseWriter, r *http.Request) error {
	h.awaitLogs(r.Context())
	if !h.reserve() {
		return h.refuse(w, r)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	// With no length and no chunks, the bare socket is all that the next gateway needs.
	w.Header().Set("Connection", "close")
	if r.Method == http.MethodHead {
		h.unreserve()
		return nil
	}
	head := bytes.NewBufferString("HTTP/1.1 200 OK\r\n")
	_ = w.Header().Write(head)
	head.WriteString("\r\n")
	conn, err := h.hijack(w)
	if err != nil {
		h.unreserve()
		return err
	}

	s, lastID := h.newStream(conn, plainForm), ""
	if query := r.URL.Query(); query.Get("detail") == "1" {
		s.form, lastID = detailForm, cmp.Or(r.Header.Get("Last-Event-ID"), query.Get("lastEventId"))
	}
	pass := access.PassOf(r)
	s.until, s.ground = pass.Until, pass.Ground()
	go func() {
		defer h.unreserve()
		s.serve(func(at cursor) error { return s.writeStart(head.Bytes(), lastID, at) })
	}()
	return nil
}

func (h *Hub) refuse(w http.ResponseWriter, r *http.Request) error {
	if h.running.Err() == nil {
		return fault.Unavailable("TOO_MANY_STREAMS",
			"%d event streams are open, which is the limit. Close some and try again.", handover.Capacity)
	}
	// The next gateway takes the new connection. An error would make an EventSource give up for good.
	w.Header().Set("Connection", "close")
	http.Redirect(w, r, r.URL.RequestURI(), http.StatusTemporaryRedirect)
	return nil
}

func (h *Hub) hijack(w http.ResponseWriter) (*handover.Stream, error) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	kept, err := h.lease.Open(conn.(*net.TCPConn))
	if err != nil {
		_ = conn.Close()
	}
	return kept, err
}

// writeStart begins a new stream, and sends what came after lastID if there is one.
func (s *stream) writeStart(head []byte, lastID string, at cursor) error {
	from := at
	if lastID != "" {
		from = parseCursor(lastID, s.hub.logs)
	}
	ready := readyFrame("")
	if s.form == detailForm {
		ready = readyFrame(from.String())
	}
	if err := s.write([]*frame{{text: head}, ready}); err != nil || lastID == "" {
		return err
	}
	return s.catchUp(from, at)
}

// resume goes on with a stream of the previous gateway, as if its client had reconnected.
func (h *Hub) resume(conn *handover.Stream) {
	s := h.newStream(conn, plainForm)
	s.readNote(conn.Note())
	h.awaitLogs(context.Background())
	s.serve(func(at cursor) error {
		if s.form == plainForm {
			return s.write([]*frame{messagesFrame()})
		}
		return s.catchUp(parseCursor(s.id, h.logs), at)
	})
}

func (s *stream) catchUp(from, to cursor) error {
	missed := s.hub.replay(from, to)
	// A replay that the hand-over has cut short is done again by the next gateway.
	if err := s.hub.running.Err(); err != nil {
		return err
	}
	return s.write(missed)
}
