package scripted

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
)

// Poison answers 400 from now on to every request whose history holds one of the tool calls made so far.
// A provider does that when it no longer accepts an item that it once wrote.
func (m *Model) Poison() {
	m.change(func() { m.poisoned = slices.Collect(maps.Keys(m.rest)) })
}

func (m *Model) refuseIfPoisoned(w http.ResponseWriter, r *Request) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range m.poisoned {
		if bytes.Contains(r.Body, []byte(id)) {
			writeError(w, http.StatusBadRequest, "The history has an invalid item: "+id)
			return true
		}
	}
	return false
}
