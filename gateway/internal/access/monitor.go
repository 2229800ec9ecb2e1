package access

import (
	"context"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"bellteam/internal/credential"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// checkEvery is for what this gateway is not told of: the first bot, or a change by the gateway before it.
	checkEvery = time.Second
	// useEvery is how often one credential's use is written down.
	useEvery = time.Minute
)

// A Ground is what a pass rests on, and the owner can take away: a credential's id, or one of the two
// below. It is empty for a pass that nothing takes away while the server runs.
type Ground string

const (
	groundFirstRun Ground = "first-run"
	groundNetwork  Ground = "network"
)

func (p Pass) Ground() Ground {
	switch p.By {
	case pb.Admission_ADMISSION_FIRST_RUN:
		return groundFirstRun
	case pb.Admission_ADMISSION_NETWORK:
		return groundNetwork
	default:
		return Ground(p.CredentialID)
	}
}

// A Monitor follows passes after they have been given. It ends the streams of those that no longer
// count, and writes down when each credential was last used.
type Monitor struct {
	Credentials credential.File

	// saving makes SaveUses wait for one that is under way, so that its caller then reads every use.
	saving sync.Mutex

	mu      sync.Mutex // Guards the rest.
	watches map[*watch]struct{}
	// uses are not in the file yet. The key is a credential's id.
	uses map[string]use
}

type watch struct {
	ground Ground
	end    func()
}

type use struct {
	at   time.Time
	from netip.Addr
}

// Run works until ctx ends.
func (m *Monitor) Run(ctx context.Context) error {
	for wait.For(ctx, checkEvery) {
		m.Check()
		m.SaveUses()
	}
	m.SaveUses()
	return nil
}

// AfterEnd calls end when a ground is taken away, and before it returns if that has happened already.
func (m *Monitor) AfterEnd(ground Ground, end func()) (stop func()) {
	if ground == "" {
		return func() {}
	}
	w := &watch{ground, end}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.holds(ground) {
		end()
		return func() {}
	}
	if m.watches == nil {
		m.watches = map[*watch]struct{}{}
	}
	m.watches[w] = struct{}{}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.watches, w)
	}
}

// Check ends whatever rests on a ground that has been taken away.
func (m *Monitor) Check() {
	m.mu.Lock()
	defer m.mu.Unlock()
	verdicts := map[Ground]bool{}
	for w := range m.watches {
		if _, known := verdicts[w.ground]; !known {
			verdicts[w.ground] = m.holds(w.ground)
		}
		if !verdicts[w.ground] {
			delete(m.watches, w)
			w.end()
		}
	}
}

func (m *Monitor) holds(ground Ground) bool {
	switch state, err := m.Credentials.Read(); {
	case err != nil:
		return false
	case ground == groundFirstRun:
		return m.Credentials.IsFirstRun(state)
	case ground == groundNetwork:
		return state.TrustNetwork
	default:
		return state.ByID(string(ground)) != nil
	}
}

// NoteUse remembers a request for SaveUses, so that no request waits for the disk.
func (m *Monitor) NoteUse(pass Pass, from netip.Addr) {
	state, err := m.Credentials.Read()
	if err != nil {
		return
	}
	if known := state.ByID(pass.CredentialID); known == nil || time.Since(known.UsedAt).Abs() < useEvery {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.uses == nil {
		m.uses = map[string]use{}
	}
	m.uses[pass.CredentialID] = use{time.Now(), from}
}

// SaveUses writes down what NoteUse has gathered. What cannot be written is noted again at the next request.
func (m *Monitor) SaveUses() {
	m.saving.Lock()
	defer m.saving.Unlock()
	m.mu.Lock()
	uses := m.uses
	m.uses = nil
	m.mu.Unlock()
	if len(uses) == 0 {
		return
	}
	err := m.Credentials.Update(func(state *credential.State) error {
		for id, last := range uses {
			if known := state.ByID(id); known != nil {
				known.UsedAt, known.Address = last.at, last.from.String()
			}
		}
		return nil
	})
	if err != nil {
		slog.Warn("write down the last use of a device or a token", "error", err)
	}
}
