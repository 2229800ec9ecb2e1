package systest

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"

	"bellteam/internal/test/jevtest"
)

// A Room is a room as the owner's apps see it.
type Room struct {
	ID   string
	Path string // /api/rooms/ID
	Dir  string

	server *Server
}

// IDs lists the bots' ids, for memberIds and targets.
func IDs(bots ...*Bot) []string {
	ids := []string{}
	for _, bot := range bots {
		ids = append(ids, bot.ID)
	}
	return ids
}

// CreateRoom creates a room, with any further fields of its profile.
func (s *Server) CreateRoom(name string, members []*Bot, fields ...Object) *Room {
	s.tb.Helper()
	profile := Object{"name": name, "memberIds": IDs(members...)}
	for _, more := range fields {
		maps.Copy(profile, more)
	}
	return s.Room(s.Do("POST /api/rooms", profile).Has(http.StatusCreated).Text("room.id"))
}

// Room returns the room with that id.
func (s *Server) Room(id string) *Room {
	return &Room{ID: id, Path: "/api/rooms/" + id, Dir: filepath.Join(s.Root, "rooms", id), server: s}
}

// Update edits the profile and returns the answer.
func (r *Room) Update(fields Object) JSON {
	r.server.tb.Helper()
	return r.server.Do("PATCH "+r.Path, fields).Has(http.StatusOK)
}

// Post sends any body as the owner's post.
func (r *Room) Post(body any, headers ...string) *Response {
	r.server.tb.Helper()
	return r.server.Do("POST "+r.Path+"/messages", body, headers...)
}

// Send posts the owner's text, for the targets if any, and returns the receipt.
func (r *Room) Send(text string, targets ...*Bot) JSON {
	r.server.tb.Helper()
	return r.Post(Object{"message": text, "targets": IDs(targets...)}).Has(http.StatusOK)
}

// Ask is Send, and returns the post as it stands once the room is quiet again.
func (r *Room) Ask(text string, targets ...*Bot) JSON {
	r.server.tb.Helper()
	id := r.Send(text, targets...).Text("id")
	r.AwaitQuiet()
	return r.Item(id)
}

// Item returns one post.
func (r *Room) Item(id string) JSON {
	r.server.tb.Helper()
	return r.server.Get(r.Path + "/messages/" + id).At("item")
}

// Items returns the newest 200 posts.
func (r *Room) Items() []JSON {
	r.server.tb.Helper()
	return r.server.Get(r.Path + "/messages?limit=200").List("items")
}

// AwaitQuiet waits until every post is routed and has ended with every member.
func (r *Room) AwaitQuiet() {
	r.server.tb.Helper()
	Eventually(r.server.tb, func() error {
		for _, item := range r.Items() {
			if item.Fits(`{"deliveries":"<absent>"}`) == nil {
				continue // A card.
			}
			for _, member := range item.List("deliveries") {
				if state := member.Text("delivery"); state == "running" || state == "queued" {
					return fmt.Errorf("a post is still under way: %s", item.Raw)
				}
			}
		}
		return nil
	})
}

// ChatIs waits until the room is quiet, and checks its posts, each as "SENDER: TEXT". In a line, * stands for any text.
func (r *Room) ChatIs(want ...string) {
	r.server.tb.Helper()
	r.AwaitQuiet()
	var got []string
	for _, item := range r.Items() {
		sender := item.Text("sender.name")
		if item.Text("sender.id") == "user" {
			sender = "owner"
		}
		got = append(got, sender+": "+item.Text("message"))
	}
	if !slices.EqualFunc(want, got, glob) {
		r.server.tb.Fatalf("the room is\n%swant\n%s", listing(got), listing(want))
	}
}

// StandInForJev points a server that has not started yet at a stand-in. It does not switch Jev on.
func (s *Server) StandInForJev() *jevtest.Jev {
	jev := new(jevtest.Jev)
	service := httptest.NewServer(jev)
	s.tb.Cleanup(service.Close)
	s.Env = append(s.Env, "TYPESAFE_BASE_URL="+service.URL)
	return jev
}
