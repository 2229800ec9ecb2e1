package bots_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestOneBotWorksInTwoRoomsAtOnce(t *testing.T) {
	t.Parallel()
	for driver, harness := range map[string]string{"direct": "codex", "aiterm": "claude"} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			s := systest.New(t)
			if s.Flags = []string{"--permissions", "auto"}; driver == "aiterm" {
				s.InstallAiterm()
			}
			s.Start()
			mio := s.CreateBot("Mio", harness)
			s.Get(mio.Path).Is(`{"bot":{"driver":%q}}`, driver)
			absent := s.CreateBot("Ren", "cursor")
			garden, kitchen := s.CreateRoom("Garden", []*systest.Bot{mio}), s.CreateRoom("Kitchen", []*systest.Bot{mio, absent})
			systest.WriteFile(t, filepath.Join(mio.Dir, "docs", "bread.md"), "Knead well")
			seat := s.StartSeat(mio, kitchen).Has(202).At("seat").Is(`{"id":"seat-*", "state":"starting", "roomIds":[%q]}`, kitchen.ID)

			digging, baking := systest.NewGate(t), systest.NewGate(t)
			kitchen.Post(systest.Object{"message": "Yeast is low", "targets": systest.IDs(absent)})
			kitchen.AwaitQuiet()
			garden.Send("Roses [[sh touch spade; "+digging.Command+"]]", mio)
			food := "documents/" + kitchen.ID + "/food"
			kitchen.Send("Loaves [[sh cp docs/bread.md recipe; mkdir -p "+food+"; cp docs/bread.md "+food+"; "+baking.Command+"]]", mio)
			digging.Await()
			baking.Await()
			s.AwaitSeats(mio, `[{"state":"running", "working":true}]`)
			_, err := os.Stat(filepath.Join(mio.Dir, "spade"))
			expect.NoError(t, err)
			if got := systest.ReadFile(t, filepath.Join(seat.Text("folder"), "recipe")); got != "Knead well" {
				t.Errorf("the seat read %q in the bot's procedures", got)
			}

			s.Run("restart", "deliverd")
			baking.Open()
			kitchen.AwaitQuiet()
			kitchen.Ask("Is it ready?", mio)
			systest.Eventually(t, func() error {
				return s.Do("GET "+kitchen.Path+"/documents/food/bread/versions/0", nil).Fits(`{"content":"Knead well", "document":{"authorName":"Mio"}}`)
			})
			kitchen.ChatIs("owner: Yeast is low", "owner: Loaves *", "owner: Is it ready?", "Mio: echo: Is it ready?")
			if read := s.AwaitRequest("Is it ready?").Text(); !strings.Contains(read, "Loaves") || !strings.Contains(read, "Yeast") || strings.Contains(read, "Roses") || !strings.Contains(read, "an extra seat") {
				t.Errorf("the extra seat's conversation is not its own:\n%s", read)
			}
			mio.AwaitSummary(`{"working":true}`)
			digging.Open()
			garden.AwaitQuiet()

			kitchen.Send("[[hold rising]]", mio)
			s.AwaitHold("rising")
			s.Do("POST "+mio.Path+"/seats/"+seat.Text("id")+"/stop", nil).Has(202).Is(`{"seat":{"state":"stopping"}}`)
			s.AwaitSeats(mio, `[{"state":"stopped", "working":false}]`)
			kitchen.Ask("Who is there?", mio)
			if read := s.AwaitRequest("Who is there?").Text(); !strings.Contains(read, "Roses") || strings.Contains(read, "Loaves") || strings.Contains(read, "Yeast") {
				t.Errorf("the room did not go back to the main seat:\n%s", read)
			}
		})
	}
}

func TestABotHandsWorkToItsOwnSeatWhichGetsItsAnswersAndOutlastsTheServer(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	kitchen := s.CreateRoom("Kitchen", []*systest.Bot{mio, ren})
	id := mio.Seat().Call("start_seat", systest.Object{"roomIds": []string{kitchen.ID}, "message": "Plan the menu"}).Text("seat.id")
	mio.ChatIs("from Mio: Plan the menu", "interim: echo: Plan the menu")

	s.Stop()
	s.Start()
	s.AwaitSeats(mio, `[{"state":"running"}]`)
	mio.ExtraSeat(id).Call("ask_owner", systest.Object{"question": "Fish?", "options": []string{"Salmon please", "No"}})
	s.Do("POST /api/cards/"+mio.AwaitItem(`{"card":{"status":"open"}}`).Text("id")+"/answer", `{"choice":"Salmon please", "via":"Watch"}`).Has(200)
	mio.AwaitItem(`{"message":"*Salmon please", "via":"watch"}`)
	if read := s.AwaitRequest("Salmon please").Text(); !strings.Contains(read, "an extra seat") || !strings.Contains(read, "Plan the menu") {
		t.Errorf("the answer did not reach the conversation that asked:\n%s", read)
	}
	mio.AwaitIdle()

	seats := s.Status().Seats
	if len(seats) != 1 {
		t.Fatalf("the seats are %v, want only the extra one", seats)
	}
	expect.NoError(t, syscall.Kill(seats[0].PID, syscall.SIGKILL))
	s.AwaitSeats(mio, `[{"state":"failed", "reason":"HARNESS_EXITED"}]`)
}

func TestAPostThatWaitsForASeatGoesToTheMainOneWhenThatSeatIsStopped(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "codex")
	systest.WriteFile(t, filepath.Join(mio.Dir, "environment", "env.sh"), "A=1")
	kitchen := s.CreateRoom("Kitchen", []*systest.Bot{mio})
	id := s.StartSeat(mio, kitchen).Has(202).Text("seat.id")
	kitchen.Send("Anyone?", mio)
	systest.Eventually(t, func() error {
		return s.Get(mio.Path + "/queue").Fits(`{"items":[{"reason":"SCRIPT_AWAITS_APPROVAL"}]}`)
	})
	s.Do("POST "+mio.Path+"/seats/"+id+"/stop", nil).Has(202)
	s.Do("POST /api/cards/"+mio.AwaitItem(`{"card":{"status":"open"}}`).Text("id")+"/answer", `{"choice":"allow"}`).Has(200)
	kitchen.ChatIs("owner: Anyone?", "Mio: echo: Anyone?")
	s.AwaitSeats(mio, `[{"state":"stopped"}]`)
}

func TestAnExtraSeatsStopSaysWhoseTurnItWas(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "codex")
	kitchen := s.CreateRoom("Kitchen", []*systest.Bot{mio})
	id := s.StartSeat(mio, kitchen).Has(202).Text("seat.id")
	kitchen.Send("[[hold cooking]]", mio)
	s.AwaitHold("cooking")
	s.Do("POST "+mio.Path+"/seats/"+id+"/stop", nil).Has(202)
	mio.AwaitItem(`{"reason":"STOPPED", "seatId":%q, "message":"An extra seat's turn was stopped."}`, id)
	mio.Summary().Is(`{"recent":{"reason":"STOPPED", "seatId":%q}}`, id)
}

func TestAnExtraSeatStopsWhenItHasBeenIdle(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--extra-seat-idle", "300ms")
	mio := s.CreateBot("Mio", "codex")
	kitchen := s.CreateRoom("Kitchen", []*systest.Bot{mio})
	s.Do("POST "+mio.Path+"/seats", systest.Object{"roomIds": []string{kitchen.ID}, "message": "Boil an egg"}).Has(202)
	mio.ChatIs("owner: Boil an egg", "bot: echo: Boil an egg")
	s.AwaitSeats(mio, `[{"state":"stopped"}]`)
	mio.AwaitSummary(`{"online":false}`)
}

func TestExtraSeatsAreRefusedWithAReason(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "grok")
	// Its card keeps Mio's seats starting, with no CLI.
	systest.WriteFile(t, filepath.Join(mio.Dir, "environment", "env.sh"), "A=1")
	var rooms []*systest.Room
	for range 5 {
		rooms = append(rooms, s.CreateRoom("Room", []*systest.Bot{mio}))
	}
	s.StartSeat(mio).Refuses(400, "SEAT_ROOMS_INVALID")
	s.StartSeat(mio, s.Room("room-none")).Refuses(404, "ROOM_NOT_FOUND")
	s.StartSeat(ren, rooms[0]).Refuses(400, "SEAT_ROOMS_INVALID", rooms[0].ID)
	s.Do("POST /api/bots/nobody/seats", `{}`).Refuses(404, "BOT_NOT_FOUND")

	first := s.StartSeat(mio, rooms[0]).Has(202).Text("seat.id")
	s.StartSeat(mio, rooms[0], rooms[0]).Has(202).Is(`{"seat":{"id":%q}}`, first)
	s.StartSeat(mio, rooms[0], rooms[1]).Refuses(409, "SEAT_ROOM_COVERED", first)
	for _, room := range rooms[1:4] {
		s.StartSeat(mio, room).Has(202)
	}
	s.StartSeat(mio, rooms[4]).Refuses(409, "SEAT_LIMIT", "4")
	s.Do("DELETE "+mio.Path+"/seats/"+first, nil).Refuses(409, "SEAT_RUNNING")
	mio.Seat().Refused("stop_seat", nil, "SEAT_NOT_FOUND", first)
	ren.Seat().Refused("stop_seat", systest.Object{"seatId": first}, "SEAT_NOT_FOUND", "none")
	mio.ExtraSeat(first).Call("stop_seat", nil).Is(`{"seat":{"state":"stopped"}}`)

	missing := s.StartSeat(ren, s.CreateRoom("Cellar", []*systest.Bot{ren})).Has(202).At("seat")
	s.AwaitSeats(ren, `[{"state":"failed", "reason":"HARNESS_MISSING"}]`)
	s.Do("DELETE "+ren.Path+"/seats/"+missing.Text("id"), nil).Has(204)
	s.AwaitSeats(ren, `[]`)
	if _, err := os.Stat(missing.Text("folder")); err == nil {
		t.Error("the deleted seat's folder is still there")
	}
	if _, err := os.Stat(filepath.Join(ren.Dir, "docs")); err != nil {
		t.Errorf("deleting a seat reached through its links: %v", err)
	}
}
