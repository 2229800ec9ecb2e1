package handover

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"bellteam/internal/network/socket"
	"bellteam/internal/store/layout"
	"bellteam/internal/wait"
)

// SocketName is the name under which the holder listens, among the daemons' sockets.
const SocketName = "streams"

// acceptPause is how long the holder waits when it cannot accept, as for lack of descriptors.
const acceptPause = 100 * time.Millisecond

// A Holder is the supervisor's end. It keeps the streams open between two gateways.
type Holder struct {
	listener net.Listener
	table    *os.File
	// streams is by slot, and belongs to run.
	streams map[int]*os.File
	stop    context.CancelFunc
	stopped chan struct{}
}

// Hold serves one gateway after another on a Unix socket, until Close.
func Hold(root layout.Root, listener net.Listener) (*Holder, error) {
	table, err := newTableFile()
	if err != nil {
		return nil, fmt.Errorf("make the table of streams: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	h := &Holder{listener, table, map[int]*os.File{}, stop, make(chan struct{})}
	go h.run(ctx, root)
	return h, nil
}

// Close closes the listener, and ends the streams that no gateway holds.
func (h *Holder) Close() error {
	h.stop()
	err := h.listener.Close()
	<-h.stopped
	for number := range h.streams {
		h.drop(number)
	}
	return errors.Join(err, h.table.Close())
}

func (h *Holder) run(ctx context.Context, root layout.Root) {
	defer close(h.stopped)
	for ctx.Err() == nil {
		conn, err := h.listener.Accept()
		if err != nil {
			wait.For(ctx, acceptPause)
			continue
		}
		cancelClose := context.AfterFunc(ctx, func() { _ = conn.Close() })
		if socket.Admit(root, conn) == nil {
			h.serveGateway(conn.(*net.UnixConn))
		}
		cancelClose()
		_ = conn.Close()
	}
}

// serveGateway returns when the gateway has let go, and all that it sent has been read.
func (h *Holder) serveGateway(gateway *net.UnixConn) {
	// If these fail the gateway is gone, which the first read tells.
	_ = send(gateway, messageTable, h.table)
	for number, stream := range h.streams {
		_ = send(gateway, number, stream)
	}
	_ = send(gateway, messageEnd, nil)
	for {
		number, stream, err := receive(gateway)
		if err != nil {
			return
		}
		h.drop(number)
		if stream != nil {
			h.streams[number] = stream
		}
	}
}

func (h *Holder) drop(number int) {
	if stream, ok := h.streams[number]; ok {
		_ = stream.Close()
		delete(h.streams, number)
	}
}
