package events_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"bellteam/gateway/internal/access"
	"bellteam/gateway/internal/events"
	"bellteam/internal/network/handover"
	"bellteam/internal/network/httpio"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/testenv"
	pb "bellteam/proto/bellteam/v1"
)

// A rig is a hub on two real change logs, "a" and "b". The whole-system tests cover the rest.
type rig struct {
	*testing.T
	root    layout.Root
	logs    map[string]*changelog.Log
	sockets map[string]net.Listener
	address string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newRig starts the daemons that are named.
func newRig(t *testing.T, started ...string) *rig {
	t.Parallel()
	r := &rig{T: t, root: testenv.SocketRoot(t), logs: map[string]*changelog.Log{}, sockets: map[string]net.Listener{}}
	migrations := fstest.MapFS{"migrations/00001_nothing.sql": {Data: []byte("-- +goose Up\nSELECT 1;\n")}}
	conns := events.Logs{}
	for _, name := range []string{"a", "b"} {
		socket := r.root.Socket(name)
		r.sockets[name] = must(net.Listen("unix", socket))
		r.logs[name] = must(changelog.Open(t.Context(), socket+".db", migrations, func(bool) {}))
		conn := rpc.Dial(r.root, name)
		conns[name] = conn
		t.Cleanup(func() { _, _ = conn.Close(), r.logs[name].Close() })
	}
	for _, name := range started {
		r.start(name)
	}
	holder := must(handover.Hold(r.root, must(net.Listen("unix", r.root.Socket(handover.SocketName)))))
	hub := must(events.Start(rpc.WithPrincipal(t.Context(), rpc.Daemon), r.root, conns, new(access.Monitor)))
	server := httptest.NewServer(httpio.Handler(hub.Open))
	t.Cleanup(func() {
		server.Close()
		_, _ = hub.HandOver(), holder.Close()
	})
	r.address = server.Listener.Addr().String()
	return r
}

func (r *rig) start(name string) {
	server := rpc.NewServer(r.root)
	pb.RegisterChangeServiceServer(server, r.logs[name])
	go func() { _ = server.Serve(r.sockets[name]) }()
	r.Cleanup(server.Stop)
}

func (r *rig) change(log, id string) {
	kinds := map[string]pb.ChangeKind{"a": pb.ChangeKind_CHANGE_KIND_BOTS, "b": pb.ChangeKind_CHANGE_KIND_USER_RULES}
	if err := r.logs[log].Changed(context.Background(), kinds[log], id); err != nil {
		r.Fatal(err)
	}
}

type client struct {
	*rig
	*http.Response
	conn  net.Conn
	lines *bufio.Reader
}

func (r *rig) open(lastID string) *client {
	conn := must(net.Dial("tcp", r.address))
	r.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(3 * time.Minute))
	fmt.Fprintf(conn, "GET /?detail=1 HTTP/1.1\r\nHost: x\r\nLast-Event-ID: %s\r\n\r\n", lastID)
	response := must(http.ReadResponse(bufio.NewReader(conn), nil))
	return &client{r, response, conn, bufio.NewReader(response.Body)}
}

// next gives the next event but for pings, as "name id data".
func (c *client) next() string {
	var fields []string
	for {
		if _, value, ok := strings.Cut(must(c.lines.ReadString('\n')), ": "); ok {
			fields = append(fields, strings.TrimSpace(value))
		} else if fields[0] != "ping" {
			return strings.Join(fields, " ")
		} else {
			fields = nil
		}
	}
}

func (c *client) gets(events ...string) {
	c.Helper()
	for _, want := range events {
		if got := c.next(); got != want {
			c.Fatalf("got %.200s, want %s", got, want)
		}
	}
}

func TestAnIDHoldsAPositionInEachLog(t *testing.T) {
	r := newRig(t, "a", "b")
	live := r.open("")
	live.gets("ready a:0,b:0 {}")
	r.change("a", "1")
	live.gets(`changed a:1,b:0 {"kind":"bots","id":"1"}`)
	r.change("b", "2")
	live.gets(`changed a:1,b:1 {"kind":"user-rules","id":"2"}`)

	missedB, resync := `changed a:1,b:1 {"kind":"user-rules","id":"2"}`, "resync a:1,b:1 {}"
	var resumed []*client
	for id, want := range map[string][]string{
		"a:1,b:1":        {"ready a:1,b:1 {}"},
		"a:1,b:0":        {"ready a:1,b:0 {}", missedB},
		"a:1":            {"ready a:1 {}", missedB}, // From before b kept a log.
		"a:1,b:1,gone:7": {"ready a:1,b:1 {}"},
		"a:9,b:1":        {"ready a:9,b:1 {}", resync},
		"a:-1,b:1":       {"ready {}", resync},
		"42":             {"ready {}", resync},
	} {
		c := r.open(id)
		c.gets(want...)
		resumed = append(resumed, c)
	}
	r.change("a", "3")
	for _, c := range resumed {
		c.gets(`changed a:2,b:1 {"kind":"bots","id":"3"}`)
	}
}

func TestAGapThatTheLogNoLongerHoldsGetsAResync(t *testing.T) {
	r := newRig(t, "a", "b")
	live := r.open("")
	r.change("a", "1")
	r.change("a", "2")
	live.gets("ready a:0,b:0 {}", `changed a:1,b:0 {"kind":"bots","id":"1"}`, `changed a:2,b:0 {"kind":"bots","id":"2"}`)
	if err := r.logs["a"].Write(t.Context(), func(tx *changelog.Tx) error {
		_, err := tx.ExecContext(t.Context(), `DELETE FROM changes WHERE position = 1`)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	r.open("a:0,b:0").gets("ready a:0,b:0 {}", "resync a:2,b:0 {}")
}

func TestADaemonThatStaysDownHoldsUpOnlyItsOwnEvents(t *testing.T) {
	r := newRig(t, "a")
	c := r.open("")
	c.gets("ready a:0 {}")
	r.change("a", "1")
	c.gets(`changed a:1 {"kind":"bots","id":"1"}`)
	r.change("b", "unseen")
	r.start("b")
	c.gets("resync a:1,b:1 {}")
}

func TestAClientThatStopsReadingIsDroppedAndHoldsUpNobody(t *testing.T) {
	r := newRig(t, "a", "b")
	stalled, reading := r.open(""), r.open("")
	reading.gets("ready a:0,b:0 {}")
	// Well past what the backlog and the sockets' buffers hold.
	const count, size = 64, 1 << 20
	for range count {
		r.logs["a"].ShowLive(&pb.Delta{Text: strings.Repeat("x", size)})
		if got := reading.next(); !strings.HasPrefix(got, "delta ") {
			t.Fatalf("got %.100s", got)
		}
	}
	if received := must(io.Copy(io.Discard, stalled.lines)); received >= count*size {
		t.Errorf("the stalled client was sent all %d bytes", received)
	}
}

func TestAStreamThatOpensInTheMiddleOfATextGetsItFromItsBeginningOrNotAtAll(t *testing.T) {
	r := newRig(t, "a", "b")
	early := r.open("")
	early.next()
	for _, delta := range []*pb.Delta{
		{BotId: "mio", Text: "Do NOT "},
		{BotId: "mio", Text: "delete ", Part: 1},
		{BotId: "holed", Text: "Do "},
		{BotId: "holed", Text: "delete ", Part: 2},
		{BotId: "done", Text: "Done."},
		{BotId: "done", Ended: true},
	} {
		r.logs["a"].ShowLive(delta)
		early.next()
	}
	late := r.open("")
	late.next()
	r.logs["a"].ShowLive(&pb.Delta{BotId: "mio", Ended: true})
	late.gets(`writing {"botId":"mio","text":"Do NOT delete ","parts":2}`, `writing {"botId":"mio","text":"","parts":0}`)
}

func TestTheStreamAfterTheLimitIsRefusedUntilOneCloses(t *testing.T) {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil || files.Cur < 3*handover.Capacity+500 {
		t.Skip("each stream takes three descriptors here, and this process may not open that many")
	}
	r := newRig(t, "a", "b")
	var last *client
	for range handover.Capacity {
		last = r.open("")
		last.gets("ready a:0,b:0 {}")
	}
	refused := r.open("")
	if body := string(must(io.ReadAll(refused.lines))); refused.StatusCode != http.StatusServiceUnavailable || !strings.Contains(body, "TOO_MANY_STREAMS") {
		t.Fatalf("one more got %s %s", refused.Status, body)
	}
	_ = last.conn.Close()
	for deadline := time.Now().Add(time.Minute); r.open("").StatusCode != http.StatusOK; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the closed stream's place was never given up")
		}
	}
}
