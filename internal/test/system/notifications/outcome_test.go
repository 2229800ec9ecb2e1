package notifications_test

import (
	"testing"

	"bellteam/internal/test/systest"
)

func TestTheOwnerHearsOfTheEndOfWorkThatWasHandedOn(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t, "--permissions", "auto")
	laptop, ken, mio := cloud.Browser("laptop"), s.CreateBot("Ken", "claude"), s.CreateBot("Mio", "claude")
	heardOf := func(words string) {
		t.Helper()
		id := ken.AwaitItem(`{"kind":"message", "direction":"incoming", "message":%q}`, words).Text("id")
		laptop.Next().Is(`{"payload":{"title":"Ken", "body":"New reply", "id":%q}}`, id)
		ken.Summary().Is(`{"lastIncomingId":%q}`, id)
		ken.AwaitIdle()
	}

	ken.Send(systest.Tell(mio, "[[hold first]] "+systest.Tell(ken, "It is sunny.")+" [[say Told him.]]") + " [[say I will ask.]]")
	heardOf("I will ask.")
	s.Model.Release("first")
	heardOf("echo: It is sunny.")
	mio.AwaitItem(`{"kind":"interim", "message":"Told him."}`)
	mio.Summary().Is(`{"lastIncomingId":null}`)

	// A third bot's message takes Mio into another chain before she answers.
	ken.Send(systest.Tell(mio, "[[hold second]] [[say Done.]]") + " [[say I will ask again.]]")
	heardOf("I will ask again.")
	s.AwaitHold("second")
	s.CreateBot("Ren", "claude").Seat().Call("sendmessage", systest.Object{"target": mio.ID, "message": "By the way."})
	mio.Seat().Call("sendmessage", systest.Object{"target": ken.ID, "message": "It rains."})
	heardOf("echo: It rains.")
	s.Model.Release("second")
}

func TestAFailedTurnMarksItsChatAndIsPushedButAStoppedOneIsNot(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t, "--permissions", "auto")
	laptop, mio := cloud.Browser("laptop"), s.CreateBot("Mio", "codex")
	heardOf := func(shape string) {
		t.Helper()
		id := mio.AwaitItem("%s", shape).Text("id")
		laptop.Next().Is(`{"payload":{"title":"Mio", "body":"Could not finish its work", "path":"/bots/%s", "id":%q}}`, mio.ID, id)
		mio.Summary().Is(`{"lastIncomingId":%q}`, id)
	}

	mio.Send("[[hold stopped]]")
	s.AwaitHold("stopped")
	s.Do("POST "+mio.Path+"/stop", nil).Has(200)
	mio.AwaitItem(`{"kind":"interim", "reason":"STOPPED"}`)
	mio.Summary().Is(`{"lastIncomingId":null}`)

	mio.Send("[[error 500]]")
	heardOf(`{"kind":"interim", "reason":"AITERM_TURN_ERROR"}`)

	// With the seat gone there is no error from the CLI, and the message itself shows the failure.
	mio.Send("[[hold cut]]")
	s.AwaitHold("cut")
	systest.Kill(t, mio.SeatPID())
	heardOf(`{"message":"[[hold cut]]", "delivery":"failed"}`)
}
