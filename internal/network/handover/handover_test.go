package handover

import (
	"io"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"bellteam/internal/store/layout"
	"bellteam/internal/test/testenv"
)

// A rig is a holder, and a gateway's lease that can be cut off at any point.
type rig struct {
	*testing.T
	holder *Holder
	root   layout.Root
	lease  *Lease
	door   net.Listener
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, root: testenv.SocketRoot(t), door: must(net.Listen("tcp", "127.0.0.1:0"))}
	r.holder = must(Hold(r.root, must(net.Listen("unix", r.root.Socket(SocketName)))))
	t.Cleanup(func() {
		_, _ = r.holder.Close(), r.door.Close()
	})
	r.borrow()
	return r
}

func (r *rig) borrow() []*Stream {
	lease, streams, err := Acquire(r.Context(), r.root)
	if err != nil {
		r.Fatal(err)
	}
	r.lease = lease
	return streams
}

// open gives both ends of a stream that has been sent "a".
func (r *rig) open() (*Stream, net.Conn) {
	client := must(net.Dial("tcp", r.door.Addr().String()))
	r.Cleanup(func() { _ = client.Close() })
	_ = client.SetDeadline(time.Now().Add(time.Minute))
	stream := must(r.lease.Open(must(r.door.Accept()).(*net.TCPConn)))
	if err := stream.Write(net.Buffers{[]byte("a")}, "after a"); err != nil {
		r.Fatal(err)
	}
	return stream, client
}

// replace does what a gateway's death does, and gives the streams of the next one.
func (r *rig) replace(streams ...*Stream) []*Stream {
	for _, stream := range streams {
		stream.Leave()
	}
	_ = r.lease.Release()
	return r.borrow()
}

func TestTheNextGatewayKnowsHowFarAWriteGot(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts a socket's bytes")
	}
	for name, test := range map[string]struct{ sent, note, received string }{
		"death before the write":  {"", "after a", "a!"},
		"death before its record": {"bb", "after bb", "abb!"},
		"death in the middle":     {"b", "", "ab"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			stream, client := r.open()
			stream.slot.begin(len("bb"), "after bb")
			must(stream.conn.Write([]byte(test.sent)))

			note := ""
			for _, adopted := range r.replace(stream) {
				note = adopted.Note()
				_ = adopted.Write(net.Buffers{[]byte("!")}, "done")
				adopted.Close()
			}
			if received := string(must(io.ReadAll(client))); note != test.note || received != test.received {
				t.Errorf("the note is %q and the client got %q; want %q and %q", note, received, test.note, test.received)
			}
		})
	}
}

func TestTheKernelsCountIsExactWhileBytesAreOnTheirWay(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts a socket's bytes")
	}
	stream, client := newRig(t).open()
	go func() { _, _ = io.Copy(io.Discard, client) }()
	data := []byte(strings.Repeat("x", 300_000))
	for i := range 500 {
		if err := stream.Write(net.Buffers{data[:1+i*i]}, "more"); err != nil {
			t.Fatal(err)
		}
		if counted, known := stream.countWritten(); !known || counted != stream.slot.current().written {
			t.Fatalf("the kernel counts %d (%t), and we wrote %d", counted, known, stream.slot.current().written)
		}
	}
}

func TestOnlyOpenStreamsAreHandedOverAndTheyEndWithTheKeeper(t *testing.T) {
	r := newRig(t)
	closed, closedClient := r.open()
	closed.Close()
	if received := string(must(io.ReadAll(closedClient))); received != "a" {
		t.Errorf("a closed stream brought %q", received)
	}
	kept, keptClient := r.open() // It takes the same slot.

	streams := r.replace(r.replace(kept)...)
	if len(streams) != 1 || streams[0].Note() != "after a" {
		t.Fatalf("the third gateway got %v", streams)
	}
	streams[0].Leave()
	_, _ = r.lease.Release(), r.holder.Close()
	if received := string(must(io.ReadAll(keptClient))); received != "a" {
		t.Errorf("a kept stream brought %q", received)
	}
}

func TestTheHolderGivesNothingWithoutTheSecret(t *testing.T) {
	r := newRig(t)
	stranger := must(net.Dial("unix", r.root.Socket(SocketName)))
	defer stranger.Close()
	must(stranger.Write(make([]byte, 32)))
	if err := r.lease.Release(); err != nil {
		t.Fatal(err)
	}
	if given, _ := io.ReadAll(stranger); len(given) > 0 {
		t.Errorf("a stranger was sent %q", given)
	}
}
