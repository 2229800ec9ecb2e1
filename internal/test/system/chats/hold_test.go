package chats_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestTheBrakesCardClosesWhenItHoldsNothing(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	s.SetControl(`{"chainLimit":1}`)
	mio.Ask("begin a chain")
	tell := func(message string) systest.JSON {
		return mio.Seat().Call("sendmessage", systest.Object{"target": ren.ID, "message": message})
	}
	tell("one")

	held := tell("two").Is(`{"reason":"LOOP_BRAKE"}`).Text("delivery_id")
	card := s.AwaitOpenCard("*")
	s.Get(card).Is(`{"card":{"title":"Bots have sent 1 message in a row*"}}`)
	s.SetControl(`{"chainLimit":2}`)
	s.AwaitWithdrawn(card, "CARD_NOTHING_HELD")
	ren.AwaitItem(`{"id":%q, "delivery":"delivered"}`, held)

	// A card that was withdrawn is no Drop: the chain is asked about again.
	held = tell("three").Is(`{"reason":"LOOP_BRAKE"}`).Text("delivery_id")
	card = s.AwaitOpenCard("*")
	s.Do("DELETE /api/queue/"+held, nil).Has(http.StatusOK)
	s.AwaitWithdrawn(card, "CARD_NOTHING_HELD")
}

func TestAfterAPauseAHungCLIKeepsOnlyItsOwnMessagesWaiting(t *testing.T) {
	t.Parallel()
	s, shims := systest.New(t), t.TempDir()
	shim := fmt.Sprintf("#!/bin/sh\n[ -e hang ] && exec sleep 600\nPATH='%s' exec codex \"$@\"\n", s.Path)
	expect.NoError(t, os.WriteFile(filepath.Join(shims, "codex"), []byte(shim), 0o700))
	s.Install(shims)
	s.Flags = []string{"--permissions", "auto"}
	s.Start()
	sender, hung, healthy := s.CreateBot("Sender", "claude"), s.CreateBot("Hung", "codex"), s.CreateBot("Healthy", "claude")
	systest.WriteFile(t, filepath.Join(hung.Dir, "hang"), "")
	s.SetControl(`{"paused":true}`)
	for _, target := range []*systest.Bot{hung, hung, healthy} {
		sender.Seat().Call("sendmessage", systest.Object{"target": target.ID, "message": "hello"}).Is(`{"reason":"PAUSED"}`)
	}

	s.SetControl(`{"paused":false}`)

	healthy.AwaitItem(`{"message":"echo: hello"}`)
	s.AwaitQueue(`{"botName":"Hung", "status":"running", "reason":"<absent>"}, {"botName":"Hung", "reason":"IN_LINE"}`)
	s.Do("DELETE /api/queue/"+s.Get("/api/queue").Text("items.1.id"), nil).Has(http.StatusOK)
	s.Do("POST "+hung.Path+"/stop", nil).Has(http.StatusOK).Is(`{"stopped":true}`)
	s.AwaitQueue(``)
}
