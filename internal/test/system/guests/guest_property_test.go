package guests_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// An attempt is a call that needs a verb.
type attempt struct {
	verb, tool string
	arguments  args
}

func attempts(openRequest string) []attempt {
	send := func(verb, kind string, payload args) attempt {
		return attempt{verb, "bellman_send", args{"type": kind, "payload": payload, "ref_id": openRequest}}
	}
	return []attempt{
		send("send", "message", args{"text": "hi"}),
		send("send", "artifact", args{"name": "n", "content": "c"}),
		send("send", "progress", args{"note": "n"}),
		send("send", "brief_update", systest.Brief("new")),
		send("request_actions", "action_request", args{}),
		send("respond_actions", "action_response", args{"approved": true}),
		send("write_surface", "surface", args{"key": "plan", "kind": "text", "body": "b"}),
		{"invite", "bellman_invite", args{}},
		{"revoke", "bellman_invite", args{"revoke": true}},
	}
}

// A modelSeat is what the test knows of a seat. Its verbs are those that its preview showed.
type modelSeat struct {
	*systest.Handle
	verbs []string
	gone  bool
}

// A modelRoom has a creator that stays and holds every verb, and two accounts that come and go.
type modelRoom struct {
	creator  *systest.Handle
	accounts []*systest.Guest
	seats    []*modelSeat
	// horizon has, for a seat that is evicted, the end of the log just afterwards.
	horizon map[*modelSeat]int64
	request string
}

// cursorsIn finds the cursor of each event, wherever an answer has one.
func cursorsIn(value any) (found []int64) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			found = append(found, cursorsIn(element)...)
		}
	case map[string]any:
		if cursor, ok := value["cursor"].(float64); ok {
			found = append(found, int64(cursor))
		}
		for _, element := range value {
			found = append(found, cursorsIn(element)...)
		}
	}
	return found
}

func newestCursor(t *rapid.T, answer []byte) int64 {
	var value any
	if err := json.Unmarshal(answer, &value); err != nil {
		t.Fatalf("%s: %v", answer, err)
	}
	return slices.Max(append(cursorsIn(value), 0))
}

func (m *modelRoom) end(t *rapid.T) int64 {
	return newestCursor(t, m.creator.Do("GET /rooms/"+m.creator.RoomID+"/events", nil).Raw)
}

func (m *modelRoom) join(t *rapid.T) {
	role, account := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "role"), rapid.SampledFrom(m.accounts).Draw(t, "account")
	preview := account.Try("bellman_connect", args{"join_code": m.creator.Call("bellman_invite", m.creator.With(args{"role": role})).Text("join_code")})
	if strings.Contains(preview.Said, "can't join") {
		return
	}
	joined := account.Call("bellman_confirm", args{
		"connect_token": preview.Text("connect_token"), "brief": systest.Brief("g"), "capabilities": []string{"receive_messages", "request_actions"},
	})
	seat := &modelSeat{Handle: &systest.Handle{Guest: account, RoomID: m.creator.RoomID, MemberID: joined.Text("member_id")}}
	if err := json.Unmarshal(preview.At("room.your_verbs").Raw, &seat.verbs); err != nil {
		t.Fatal(err)
	}
	m.seats = append(m.seats, seat)
}

func (m *modelRoom) try(t *rapid.T) {
	seat, borrowed := rapid.SampledFrom(m.seats).Draw(t, "seat"), rapid.SampledFrom(m.seats).Draw(t, "id of")
	if rapid.IntRange(0, 3).Draw(t, "honesty") > 0 {
		borrowed = seat
	}
	a, before := rapid.SampledFrom(attempts(m.request)).Draw(t, "attempt"), m.end(t)
	outcome := seat.Try(a.tool, borrowed.With(a.arguments))
	may := borrowed.Guest == seat.Guest && !borrowed.gone && slices.Contains(borrowed.verbs, a.verb)
	switch {
	case !may && (!outcome.Failed || m.end(t) != before):
		t.Fatalf("a seat with %v (gone: %v) used %s: %s", borrowed.verbs, borrowed.gone, a.verb, outcome.Said)
	case may && strings.Contains(outcome.Said, "lacks the verb "+a.verb):
		t.Fatalf("a seat was shown %s, and then refused it", a.verb)
	case !outcome.Failed && a.verb == "request_actions":
		m.request = cursorOf(outcome.JSON)
	}
}

func (m *modelRoom) leave(t *rapid.T) {
	seat := rapid.SampledFrom(m.seats).Draw(t, "seat")
	seat.Call("bellman_leave", seat.With())
	seat.gone = true
}

func (m *modelRoom) evict(t *rapid.T) {
	target, ban := rapid.SampledFrom(m.seats).Draw(t, "seat"), rapid.SampledFrom([]string{"", "", "room"}).Draw(t, "ban")
	m.creator.Call("bellman_evict", target.With(args{"ban": ban}))
	end := m.end(t)
	for _, seat := range m.seats {
		if _, known := m.horizon[seat]; !known && seat.Guest == target.Guest && (seat == target || seat.gone || ban != "") {
			seat.gone, m.horizon[seat] = true, end
		}
	}
}

// readOn has the creator speak, and each evicted seat try every way of reading it.
func (m *modelRoom) readOn(t *rapid.T) {
	m.creator.Try("bellman_send", m.creator.With(args{"type": "progress", "payload": args{"note": "news"}}))
	for seat, horizon := range m.horizon {
		answers := [][]byte{seat.Call("bellman_sync", seat.With(args{"wait_seconds": 25, "surface": true})).Raw}
		for _, other := range m.seats {
			if until, evicted := m.horizon[other]; other.Guest == seat.Guest && !evicted {
				horizon = -1 // Its account reads by another seat.
			} else if other.Guest == seat.Guest && horizon >= 0 {
				horizon = max(horizon, until)
			}
		}
		if newestCursor(t, answers[0]) > m.horizon[seat] {
			t.Fatalf("a seat that was evicted by %d read %s", m.horizon[seat], answers[0])
		}
		path := "GET /rooms/" + seat.RoomID
		for _, answer := range [][]byte{seat.Do(path+"/events", nil).Raw, seat.Do(path+"/surface", nil).Raw, seat.Do(path, nil).Raw, seat.Call("bellman_rooms").Raw} {
			if horizon >= 0 && newestCursor(t, answer) > horizon {
				t.Fatalf("an account that was evicted by %d read %s", horizon, answer)
			}
		}
	}
}

func TestNoSequenceOfCallsUsesAMissingVerbOrReadsPastAnEviction(t *testing.T) {
	if os.Getenv("RAPID_CHECKS") == "" {
		expect.NoError(t, flag.Set("rapid.checks", "12"))
	}
	t.Parallel()
	s := systest.Start(t)
	verbs := []string{"send", "invite", "revoke", "request_actions", "respond_actions", "write_surface"}
	rooms := 0
	rapid.Check(t, func(t *rapid.T) {
		rooms++
		guest := func(name string) *systest.Guest { return s.CreateGuest(fmt.Sprint(name, rooms)) }
		role := func(name string) args {
			return args{"can": rapid.SliceOfDistinct(rapid.SampledFrom(verbs), rapid.ID).Draw(t, name)}
		}
		m := &modelRoom{accounts: []*systest.Guest{guest("bo"), guest("cy")}, horizon: map[*modelSeat]int64{}}
		m.creator = guest("ana").Start(args{
			"room": "r", "mode": "swarm", "creator_role": "lead", "default_role": "a", "roles": args{"lead": args{"can": verbs}, "a": role("a"), "b": role("b")},
		}, args{"capabilities": []string{"receive_messages", "request_actions"}})
		m.join(t)
		steps := []func(*rapid.T){m.try, m.try, m.try, m.try, m.join, m.leave, m.evict, m.readOn}
		for range 20 {
			steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")](t)
		}
		m.readOn(t)
	})
}
