// Package beacon wakes everyone who waits for something to have happened.
package beacon

import "sync"

// Beacon is ready as it is.
type Beacon struct {
	mu      sync.Mutex
	waiting chan struct{}
}

// Next gives a channel that closes at the next Flash. Take it before looking, so as to miss nothing.
func (b *Beacon) Next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting = make(chan struct{})
	}
	return b.waiting
}

// Flash wakes those who wait.
func (b *Beacon) Flash() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting != nil {
		close(b.waiting)
		b.waiting = nil
	}
}
