package delivery

import (
	"context"
	"errors"
	"sync"
)

// errLaunchEnded says that the owner has ended a launch. The lane's next step finds what is wanted now.
var errLaunchEnded = errors.New("the launch was ended")

// A launchSwitch lets Stop and Restart end a lane's launch, which may hang for minutes.
type launchSwitch struct {
	mu sync.Mutex
	// ended lasts for the rest of the lane's step, which may have decided on a launch without having begun it.
	ended  bool
	cancel context.CancelFunc // set during a launch
}

// allow begins a step, which reads all that Stop or Restart has saved so far.
func (s *launchSwitch) allow() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = false
}

// run gives errLaunchEnded in place of the error of a launch that was ended.
func (s *launchSwitch) run(ctx context.Context, launch func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if s.swap(cancel) {
		s.swap(nil)
		return errLaunchEnded
	}
	err := launch(ctx)
	if ended := s.swap(nil); ended && err != nil {
		return errLaunchEnded
	}
	return err
}

func (s *launchSwitch) swap(cancel context.CancelFunc) (ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel = cancel
	return s.ended
}

func (s *launchSwitch) end() (wasLaunching bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	if s.cancel != nil {
		s.cancel()
	}
	return s.cancel != nil
}

// endLaunches ends the launch of one of a bot's seats, or for "" of all, and reports whether there was any.
// The caller has already saved what is to happen next.
func (d *Dispatcher) endLaunches(botID, seatID string) (found bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, l := range d.lanes {
		if l.botID == botID && (seatID == "" || l.seatID == seatID) && l.launches.end() {
			found = true
		}
	}
	return found
}
