package server_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/test/systest"
)

// tellOwner adds an item to a bot's chat with no help from gateway or a CLI.
func tellOwner(seat *systest.Seat, text string) {
	seat.Call("sendmessage", systest.Object{"target": "user", "message": text})
}

// nextMessage gives the text of the next item, and fails on a resync or the stream's end.
func nextMessage(t *testing.T, stream *systest.Stream) string {
	t.Helper()
	for {
		switch event, open := stream.Next(); {
		case !open:
			t.Fatalf("the stream ended after %d events", len(stream.Seen))
		case event.Name == "resync" || event.Name == "ready":
			t.Fatalf("the stream brought a %s", event.Name)
		case event.Name == "item":
			return event.Text("item.message")
		}
	}
}

func signalGateway(t *testing.T, pid int, signal syscall.Signal) {
	t.Helper()
	if pid <= 0 {
		t.Fatal("no gateway runs")
	}
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatal(err)
	}
}

func awaitNewGateway(t *testing.T, s *systest.Server, oldPID int) (pid int) {
	t.Helper()
	systest.Eventually(t, func() error {
		gateway := s.Daemon("gateway")
		if pid = gateway.PID; pid == oldPID || gateway.State != "ready" {
			return fmt.Errorf("gateway is %+v", gateway)
		}
		return nil
	})
	return pid
}

func TestAClientThatReconnectsGetsWhatItMissedOnce(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	seat := s.CreateBot("Mio", "claude").Seat()
	first := s.DetailEvents()
	tellOwner(seat, "seen")
	last := first.Await("item", `{"item":{"message":"seen"}}`).ID
	first.Close()
	tellOwner(seat, "missed 1")
	tellOwner(seat, "missed 2")
	s.Stop()
	s.Start()

	byHeader, byQuery := s.DetailEvents("Last-Event-ID: "+last), s.OpenStream("/api/events?detail=1&lastEventId="+last)
	byQuery.Await("ready", `{}`)
	s.DetailEvents("Last-Event-ID: deliverd:999999").Await("resync", `{}`)
	tellOwner(s.CreateBot("Rin", "claude").Seat(), "live")
	for _, stream := range []*systest.Stream{byHeader, byQuery} {
		for _, want := range []string{"missed 1", "missed 2", "live"} {
			if got := nextMessage(t, stream); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
	byHeader.Await("ping", `{}`)
}

func TestStreamsOutliveGatewayAndDeliverdAndEndWithTheServer(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	seat := s.CreateBot("Mio", "claude").Seat()
	plain, detail := s.Events(), s.DetailEvents()
	pid := s.Daemon("gateway").PID
	for _, step := range []struct {
		name            string
		before, between func()
	}{
		{"a kill", func() { signalGateway(t, pid, syscall.SIGSTOP) }, func() {
			_ = syscall.Kill(pid, syscall.SIGKILL) // The supervisor may have seen to it already.
			awaitNewGateway(t, s, pid)
		}},
		{"a restart", func() { s.Run("restart", "gateway") }, func() {}},
		{"a restart of deliverd", func() { s.Run("restart", "deliverd") }, func() {}},
	} {
		step.before()
		tellOwner(seat, step.name)
		step.between()
		if got := nextMessage(t, detail); got != step.name {
			t.Fatalf("got %q after %s", got, step.name)
		}
		plain.Await("messages", `{"at":"<time>"}`)
	}

	s.Stop()
	for _, stream := range []*systest.Stream{plain, detail} {
		for open := true; open; {
			_, open = stream.Next()
		}
	}
}

func TestARequestUnderWayKeepsNoStreamFromTheNextGateway(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	detail := s.DetailEvents()
	slow, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer slow.Close()
	const body, proceed = `{"name":"Kei"}`, "HTTP/1.1 100 Continue\r\n\r\n"
	fmt.Fprintf(slow, "PATCH /api/owner HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n", s.Token)
	fmt.Fprintf(slow, "Expect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(body))
	if _, err := io.ReadFull(slow, make([]byte, len(proceed))); err != nil {
		t.Fatal(err)
	}

	s.Run("restart", "gateway")
	s.CreateBot("Mio", "claude")
	detail.Await("changed", `{"kind":"bots"}`)
	fmt.Fprint(slow, body)
	if answer, _ := io.ReadAll(slow); !strings.HasPrefix(string(answer), "HTTP/1.1 200") {
		t.Errorf("the slow request got %s", answer)
	}
	detail.Await("changed", `{"kind":"owner"}`)
}

func TestBusyStreamsGetEachItemOnceWhileGatewayIsKilled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can tell how far a killed process's write got")
	}
	t.Parallel()
	const kills = 20
	s := systest.Start(t)
	seat := s.CreateBot("Mio", "claude").Seat()
	var streams []*systest.Stream
	for range 20 {
		streams = append(streams, s.DetailEvents())
	}
	// A token allows a burst, so that gateway is writing when it is killed.
	bursts, total := make(chan struct{}, kills), make(chan int)
	go func() {
		sent := 0
		defer func() { total <- sent }()
		for range bursts {
			for range 20 {
				arguments := systest.Object{"target": "user", "message": strconv.Itoa(sent)}
				if _, err := seat.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "sendmessage", Arguments: arguments}); err != nil {
					return
				}
				sent++
			}
		}
	}()
	random, pid := rand.New(rand.NewPCG(1, 2)), s.Daemon("gateway").PID
	for range kills {
		bursts <- struct{}{}
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		signalGateway(t, pid, syscall.SIGKILL)
		pid = awaitNewGateway(t, s, pid)
	}
	close(bursts)
	if sent := <-total; sent != kills*20 {
		t.Fatalf("only %d messages were sent", sent)
	}
	tellOwner(seat, strconv.Itoa(kills*20))

	for _, stream := range streams {
		for want := range kills*20 + 1 {
			if got := nextMessage(t, stream); got != strconv.Itoa(want) {
				t.Fatalf("got item %s, want %d", got, want)
			}
		}
	}
}

func TestStreamsThatComeAndGoLeaveNoDescriptors(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it counts descriptors in /proc")
	}
	t.Parallel()
	s := systest.Start(t)
	count := func(pid int) int {
		open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
		if err != nil {
			t.Fatal(err)
		}
		return len(open)
	}
	// Connections between the daemons are made on demand, so the counts wander a little.
	const streams, slack = 100, 10
	pid := s.Daemon("gateway").PID
	supervisor, gateway := count(s.PID()), count(pid)
	var open []*systest.Stream
	for range streams {
		s.Events().Close()
		open = append(open, s.DetailEvents())
	}
	// Half leave while no gateway looks, and half after the next has taken them over.
	signalGateway(t, pid, syscall.SIGSTOP)
	for _, stream := range open[:streams/2] {
		stream.Close()
	}
	_ = syscall.Kill(pid, syscall.SIGKILL) // The supervisor may have seen to it already.
	pid = awaitNewGateway(t, s, pid)
	for _, stream := range open[streams/2:] {
		stream.Close()
	}
	systest.Eventually(t, func() error {
		if grown := [2]int{count(s.PID()) - supervisor, count(pid) - gateway}; max(grown[0], grown[1]) > slack {
			return fmt.Errorf("the supervisor and gateway have %v more descriptors", grown)
		}
		return nil
	})
}
