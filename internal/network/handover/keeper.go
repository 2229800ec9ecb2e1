package handover

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"bellteam/internal/wait"
)

// SocketName is the name under which the keeper listens, among the daemons' sockets.
const SocketName = "streams"

// acceptPause is how long the keeper waits when it cannot accept, as for lack of descriptors.
const acceptPause = 100 * time.Millisecond

// Keeper is the supervisor's end.
type Keeper struct {
	listener net.Listener
	table    *os.File
	// streams is by slot, and belongs to run.
	streams map[int]*os.File
	stop    context.CancelFunc
	stopped chan struct{}
}

// Keep serves one gateway after another on a Unix socket, until Close.
func Keep(listener net.Listener) (*Keeper, error) {
	table, err := newTableFile()
	if err != nil {
		return nil, fmt.Errorf("make the table of streams: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	k := &Keeper{listener, table, map[int]*os.File{}, stop, make(chan struct{})}
	go k.run(ctx)
	return k, nil
}

// Close closes the listener, and ends the streams that no gateway holds.
func (k *Keeper) Close() error {
	k.stop()
	err := k.listener.Close()
	<-k.stopped
	for number := range k.streams {
		k.drop(number)
	}
	return errors.Join(err, k.table.Close())
}

func (k *Keeper) run(ctx context.Context) {
	defer close(k.stopped)
	for ctx.Err() == nil {
		conn, err := k.listener.Accept()
		if err != nil {
			wait.For(ctx, acceptPause)
			continue
		}
		cancelClose := context.AfterFunc(ctx, func() { _ = conn.Close() })
		k.lend(conn.(*net.UnixConn))
		cancelClose()
		_ = conn.Close()
	}
}

// lend returns when the gateway has let go, and all that it sent has been read.
func (k *Keeper) lend(gateway *net.UnixConn) {
	// If these fail the gateway is gone, which the first read tells.
	_ = send(gateway, messageTable, k.table)
	for number, stream := range k.streams {
		_ = send(gateway, number, stream)
	}
	_ = send(gateway, messageEnd, nil)
	for {
		number, stream, err := receive(gateway)
		if err != nil {
			return
		}
		k.drop(number)
		if stream != nil {
			k.streams[number] = stream
		}
	}
}

func (k *Keeper) drop(number int) {
	if stream, ok := k.streams[number]; ok {
		_ = stream.Close()
		delete(k.streams, number)
	}
}
