package handover

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"

	"bellteam/internal/network/socket"
	"bellteam/internal/store/layout"
)

// A Lease is gateway's end: its right to write to the streams.
type Lease struct {
	holder *net.UnixConn
	table  *table
	unmap  func() error

	// mu guards used, and keeps the messages about one slot in order.
	mu   sync.Mutex
	used [Capacity]bool
}

// Acquire waits until the previous gateway has let go, and gives the streams that it left.
func Acquire(ctx context.Context, root layout.Root) (*Lease, []*Stream, error) {
	holder, err := socket.Dial(ctx, root, SocketName)
	if err != nil {
		return nil, nil, fmt.Errorf("reach the holder of streams: %w", err)
	}
	l := &Lease{holder: holder}
	var streams []*Stream
	var lost []int
	for {
		number, file, err := receive(holder)
		switch {
		case err != nil:
		case number == messageTable:
			l.table, l.unmap, err = mapTable(file)
		case number == messageEnd:
			// Not sooner, since the holder does not read while it sends.
			for _, number := range lost {
				l.freeSlot(number)
			}
			slog.Info("took over the streams", "kept", len(streams), "closed", len(lost))
			return l, streams, nil
		default:
			if stream := l.adopt(number, file); stream != nil {
				streams = append(streams, stream)
			} else {
				lost = append(lost, number)
			}
		}
		_ = file.Close()
		if err != nil {
			return nil, nil, errors.Join(fmt.Errorf("take over the streams: %w", err), holder.Close())
		}
	}
}

// adopt gives nil for a stream that cannot go on.
func (l *Lease) adopt(number int, file *os.File) *Stream {
	if file == nil {
		return nil
	}
	conn, err := net.FileConn(file)
	if err != nil {
		return nil
	}
	stream := &Stream{conn.(*net.TCPConn), l, number, &l.table[number]}
	if !stream.slot.settle(stream.countWritten) || stream.Note() == "" {
		_ = conn.Close()
		return nil
	}
	l.used[number] = true
	return stream
}

// Open makes a stream of a connection. The stream outlives this process from its first write on.
func (l *Lease) Open(conn *net.TCPConn) (*Stream, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	number := slices.Index(l.used[:], false)
	if number < 0 {
		return nil, errors.New("the table of streams is full")
	}
	stream := &Stream{conn, l, number, &l.table[number]}
	written, _ := stream.countWritten()
	stream.slot.reset(written)
	if err := send(l.holder, number, conn); err != nil {
		return nil, fmt.Errorf("give the holder a stream: %w", err)
	}
	l.used[number] = true
	return stream, nil
}

func (l *Lease) freeSlot(number int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = send(l.holder, number, nil) // If the holder is gone, so is its copy.
	l.used[number] = false
}

// Release lets the next gateway acquire the lease. Every stream must have been closed or left.
func (l *Lease) Release() error {
	return errors.Join(l.unmap(), l.holder.Close())
}
