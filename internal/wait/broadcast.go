// Package wait has the ways in which a goroutine waits: for news, and for a time that a stop cuts short.
package wait

import "sync"

// A Broadcast wakes everyone who waits for something to happen. Its zero value is ready to use.
type Broadcast struct {
	mu      sync.Mutex
	waiting chan struct{}
}

// Next gives a channel that closes at the next Wake. Take it before looking, so as to miss nothing.
func (b *Broadcast) Next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting = make(chan struct{})
	}
	return b.waiting
}

func (b *Broadcast) Wake() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting != nil {
		close(b.waiting)
		b.waiting = nil
	}
}

// Nudge wakes the one goroutine that reads wake, and never blocks. With a buffer of one, no nudge is missed.
func Nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
