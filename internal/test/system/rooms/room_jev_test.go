package rooms_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"bellteam/internal/test/jevtest"
	"bellteam/internal/test/systest"
)

func startWithJev(t *testing.T) (*systest.Server, *jevtest.Jev) {
	s := systest.New(t)
	jev := s.StandInForJev()
	s.Flags = []string{"--permissions", "auto"}
	s.Start()
	s.Do("PATCH /api/settings/routing", systest.Object{"enabled": true, "values": systest.Object{"apiKey": jevtest.Key}}).Has(200)
	return s, jev
}

func TestAChainOfRepliesThatJevRoutesEndsByItself(t *testing.T) {
	t.Parallel()
	s, jev := startWithJev(t)
	mio, ren := s.CreateBot("Mio", "claude", systest.Object{"position": "Clerk", "role": "Keeps notes"}), s.CreateBot("Ren", "codex")
	room := s.CreateRoom("Desk", []*systest.Bot{mio, ren}, systest.Object{"purpose": "Daily work"})
	jev.Set(func(w http.ResponseWriter, r jevtest.Request) {
		var state struct{ Current struct{ Text string } }
		_ = json.Unmarshal(r.State, &state) // The shape is checked below.
		[]jevtest.Reply{
			jevtest.Judge(0.9, ren.ID), jevtest.Judge(0.7, mio.ID), jevtest.Judge(0.6, ren.ID), jevtest.Judge(0.59, mio.ID),
		}[strings.Count(state.Current.Text, "echo")](w, r)
	})

	room.Send("Mio?").Is(`{"targets":[%q], "delivery":"running"}`, ren.ID)
	room.ChatIs("owner: Mio?", "Ren: echo: Mio?", "Mio: echo: echo: Mio?", "Ren: echo: echo: echo: Mio?")
	room.Items()[3].Is(`{"routing":{"status":"ready", "responders":[], "method":"jev"}}`)
	requests := jev.Requests()
	if len(requests) != 4 || len(requests[3].Questions["responder"].Criteria) != 2 {
		t.Fatalf("four posts led to these requests: %+v", requests)
	}
	want := `{"room":{"name":"Desk","purpose":"Daily work"},"members":[{"id":"` + mio.ID + `","name":"Mio","position":"Clerk","role":"Keeps notes"},` +
		`{"id":"` + ren.ID + `","name":"Ren","position":"","role":""}],"current":{"speaker":"Ren","text":"echo: echo: echo: Mio?"},` +
		`"preceding":[{"speaker":"Ren","text":"echo: Mio?"},{"speaker":"Mio","text":"echo: echo: Mio?"}]}`
	if got := string(requests[3].State); got != want {
		t.Errorf("Jev was given\n%s\nwant\n%s", got, want)
	}

	// Targets need no Jev, one member needs no choice, and a long post still fits.
	jev.Set(jevtest.Judge(0, mio.ID))
	room.Ask("[[say no reply]]", mio)
	room.Update(systest.Object{"memberIds": systest.IDs(mio)})
	mio.Seat().Call("request_secret", systest.Object{"toolId": "deploy", "label": "Token", "message": "Only for the owner", "roomId": room.ID})
	room.Send(strings.Repeat("長", 300_000)).Is(`{"targets":[], "delivery":"posted"}`)
	if requests = jev.Requests(); len(requests) != 5 || len(requests[4].Questions) != 1 {
		t.Fatalf("want one more request, with one question; have %d in all", len(requests))
	}
	if state := string(requests[4].State); !strings.HasSuffix(state, `echo: Mio?"},{"speaker":"Owner","text":"[[say no reply]]"}]}`) {
		t.Errorf("the posts before it must pass over the card: %s", state[len(state)-200:])
	}
}

func TestWhenJevFailsThePostIsKeptAndTheOwnerPicks(t *testing.T) {
	t.Parallel()
	s, jev := startWithJev(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio, ren}, systest.Object{"representativeId": mio.ID})
	for _, c := range []struct {
		post, code string
		reply      jevtest.Reply
	}{
		{"one", "JEV_RESPONSE_INVALID", jevtest.Raw(200, "<html>")},
		{"two", "JEV_RESPONSE_INVALID", jevtest.Judge(0.9, "bot-stranger")},
		{"three", "JEV_HTTP_529", jevtest.Raw(529, `{"detail":"Overloaded"}`)},
	} {
		jev.Set(c.reply)
		room.Post(systest.Object{"message": c.post}).Refuses(500, c.code, "kept")
		s.Get(room.Path+"/messages?limit=1").Is(`{"items":[{"message":%q, "routing":{"status":"failed", "responders":[], "error":%q}}]}`, c.post, c.code)
	}
	// A bot is told that its post stands, so that it does not send it again.
	jev.Set(jevtest.Raw(401, `{"detail":"Invalid API key"}`))
	mio.Seat().Call("sendroommessage", systest.Object{"room": room.ID, "message": "four"}).Is(`{"delivery":"posted", "routingError":{"error":"JEV_HTTP_401"}}`)
	id := room.Items()[2].Text("id")
	ren.Seat().Refused("respond_to_room", systest.Object{"action": "silent", "messageId": id}, "ROOM_ROUTING_NOT_READY")
	if seats := s.Status().Seats; len(seats) != 0 {
		t.Errorf("a failure woke %v", seats)
	}

	jev.Set(jevtest.Judge(0, mio.ID))
	pick := "POST " + room.Path + "/messages/" + id + "/responders"
	s.Do(pick, `{"targets":[]}`).Refuses(400, "ROOM_TARGET_INVALID")
	s.Do(pick, systest.Object{"targets": systest.IDs(ren)}).Has(200).Is(`{"id":%q, "targets":[%q], "delivery":"running"}`, id, ren.ID)
	room.ChatIs("owner: one", "owner: two", "owner: three", "Mio: four", "Ren: echo: three")
	room.Item(id).Is(`{"routing":{"status":"ready", "method":"picked", "error":"<absent>"}}`)
	systest.HeardInOrder(t, s.AwaitRequest("three"), "one", "two", "four", "three")

	s.Do("PATCH /api/settings/routing", `{"enabled":false}`).Has(200)
	room.Ask("Ren?").Is(`{"routing":{"method":"named"}}`)
}

func TestARoomWaitsForItsOwnRoutingAndForNoOther(t *testing.T) {
	t.Parallel()
	s, jev := startWithJev(t)
	mio := s.CreateBot("Mio", "claude")
	slow, other := s.CreateRoom("Slow", []*systest.Bot{mio}), s.CreateRoom("Other", []*systest.Bot{mio})
	release := make(chan struct{})
	jev.Set(func(w http.ResponseWriter, r jevtest.Request) {
		if strings.Contains(string(r.State), "Slow") {
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
		jevtest.Judge(0, "")(w, r)
	})
	for _, body := range []systest.Object{{"message": "first"}, {"message": "second", "targets": systest.IDs(mio)}} {
		request := s.Request("POST "+slow.Path+"/messages", body)
		go func() {
			if response, err := http.DefaultClient.Do(request); err == nil {
				_ = response.Body.Close()
			}
		}()
		systest.Eventually(t, func() error {
			return s.Get(slow.Path+"/messages?limit=1").Fits(`{"items":[{"message":%q}]}`, body["message"])
		})
	}
	other.Send("elsewhere")
	s.Get(slow.Path + "/messages").Is(`{"items":[{"routing":{"status":"pending"}}, {"routing":{"status":"pending"}}]}`)

	// The next roomd takes up both posts where this one left them.
	s.Run("restart", "roomd")
	close(release)
	slow.ChatIs("owner: first", "owner: second", "Mio: echo: second")
	systest.HeardInOrder(t, s.AwaitRequest("second"), "elsewhere", "first", "second")
}
