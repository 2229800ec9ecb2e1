package chats_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// use is the script for one call of a tool.
func use(tool string, arguments any) string {
	encoded, _ := json.Marshal(arguments)
	return fmt.Sprintf("[[tool %s %s]] ", tool, encoded)
}

// editing is a script that makes notes.txt in a folder and then changes its second line, with the CLI's own tools.
func editing(bot *systest.Bot, dir string) string {
	if path := dir + "/notes.txt"; bot.Harness == "claude" {
		return use("Write", systest.Object{"file_path": path, "content": "one\ntwo\n"}) +
			use("Edit", systest.Object{"file_path": path, "old_string": "two", "new_string": "2"})
	}
	return use("apply_patch", "*** Begin Patch\n*** Add File: notes.txt\n+one\n+two\n*** End Patch") +
		use("apply_patch", "*** Begin Patch\n*** Update File: notes.txt\n@@\n one\n-two\n+2\n*** End Patch")
}

// planning is a script that makes a plan of two entries, of which the first is done and the second under way.
func planning(bot *systest.Bot) string {
	if bot.Harness == "claude" {
		return `[[tool TaskCreate {"subject":"Fix", "description":"The sum"}]] [[tool TaskCreate {"subject":"Test", "description":"All"}]]
			[[tool TaskUpdate {"taskId":"1", "status":"completed"}]] [[tool TaskUpdate {"taskId":"2", "status":"in_progress"}]]`
	}
	return `[[tool update_plan {"plan":[{"step":"Fix", "status":"completed"}, {"step":"Test", "status":"in_progress"}]}]]`
}

// awaitWork waits until the newest turn at a path has the shape.
func awaitWork(t *testing.T, s *systest.Server, path, shape string, args ...any) (turn systest.JSON) {
	t.Helper()
	systest.Eventually(t, func() error {
		page := s.Get(path + "/work?limit=1")
		err := page.Fits(`{"turns":[`+shape+`]}`, args...)
		if err == nil {
			turn = page.At("turns.0")
		}
		return err
	})
	return turn
}

func TestTheOwnerReadsEachStepOfATurnAlsoAfterARestart(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		project := bot.Update(systest.Object{"project": t.TempDir()}).Text("bot.project")
		bot.Ask("hello")
		s.Get(bot.Path + "/work").Is(`{"turns":[], "hasMore":false}`)

		gate := systest.NewGate(t)
		bot.Send("[[sh echo fine]] [[sh " + gate.Command + "]] [[sh echo broken >&2; exit 3]] " + editing(bot, project) + "[[tool get_self]] [[say Done.]]")
		gate.Await()
		awaitWork(t, s, bot.Path, `{"endedAt":null, "summary":{"commands":2, "current":"touch *"},
			"steps":[{"status":"done"}, {"status":"running"}]}`)
		killed := s.SignalDaemon(daemon.Deliverd, syscall.SIGKILL)
		gate.Open()
		s.AwaitReady(daemon.Deliverd, killed.PID)
		bot.ChatIs("owner: hello", "bot: echo: hello", "owner: *", "bot: Done.")

		turn := awaitWork(t, s, bot.Path, `{"id":"<uuid>", "endedAt":"<time>", "roomIds":[],
			"summary":{"commands":3, "files":1, "tools":1, "failed":1, "current":"<absent>"},
			"steps":[
				{"kind":"command", "title":"echo fine", "status":"done", "exitCode":0, "output":"fine*", "diff":""},
				{"kind":"command", "status":"done", "exitCode":0, "output":""},
				{"kind":"command", "title":"echo broken >&2; exit 3", "status":"failed", "exitCode":3, "output":"broken*"},
				{"kind":"edit", "title":"notes.txt", "status":"done", "added":2, "diff":"--- /dev/null\n+++ notes.txt\n@@ -0,0 +1,2 @@\n+one\n+two\n"},
				{"kind":"edit", "added":1, "removed":1, "diff":"--- notes.txt\n+++ notes.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"},
				{"kind":"tool", "title":"get_self", "status":"done", "output":"*%s*"}]}`, bot.ID)
		whole := bot.Path + "/work/" + turn.Text("id")
		s.Get(whole + "?steps=brief").At("turn.steps.0").Is(`{"title":"echo fine", "output":""}`)
		s.Get(bot.Path + "/steps/" + turn.Text("steps.2.id")).Is(`{"step":{"exitCode":3, "output":"broken*"}}`)
		s.Do("GET "+bot.Path+"/steps/none", nil).Refuses(404, "STEP_NOT_FOUND")
		s.Do("GET "+bot.Path+"/work?before=none", nil).Refuses(404, "WORK_NOT_FOUND")
		s.Do("GET /api/bots/none/work", nil).Refuses(404, "BOT_NOT_FOUND")

		// A crash of the CLI leaves no turn running.
		gate = systest.NewGate(t)
		bot.Send("[[sh " + gate.Command + "]]")
		gate.Await()
		awaitWork(t, s, bot.Path, `{"endedAt":null}`)
		bot.KillCLI()
		crashed := awaitWork(t, s, bot.Path, `{"endedAt":"<time>", "steps":[{"status":"unfinished"}]}`)
		s.Get(bot.Path + "/work?limit=1&steps=none").Is(`{"turns":[{"steps":[]}], "hasMore":true}`)
		s.Get(bot.Path+"/work?before="+crashed.Text("id")).Is(`{"turns":[{"id":%q}], "hasMore":false}`, turn.Text("id"))

		s.Stop()
		s.Backdate(daemon.Deliverd, 29*24*time.Hour, `UPDATE work SET saved_at = saved_at - ?`)
		s.Backdate(daemon.Deliverd, 2*24*time.Hour, `UPDATE work SET saved_at = saved_at - ? WHERE id = '`+crashed.Text("id")+`'`)
		s.Start()
		expect.Equal(t, "the turn", string(awaitWork(t, s, bot.Path, `{"id":%q}`, turn.Text("id")).Raw), string(turn.Raw))
	})
}

func TestStepsAreMaskedAndBounded(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Ask("hello") // The secret comes after the launch.
		id := bot.Seat().Call("request_secret", systest.Object{"toolId": "weather", "label": "Key", "message": "For forecasts"}).Text("request.id")
		path := s.Do("POST /api/secret-requests/"+id+"/submit", systest.Object{"value": "sk-7f3a9c1e5b\n"}).Has(200).Text("request.path")
		bot.AwaitIdle()

		bot.Ask("[[sh grep --color=always 3a9 " + path + "]] [[sh echo x${BELLTEAM_SEAT_TOKEN}x]] " +
			`[[sh seq 100000]] [[sh head -c 2000 /dev/zero | tr "\0" "\377"]] [[say Done.]]`)
		turn := awaitWork(t, s, bot.Path, `{"steps":[
			{"output":"[secret]*"}, {"output":"x[secret]x*"},
			{"output":"1\n2\n* bytes left out …]\n*\n100000*", "outputOmitted":"<number>"}, {"output":"", "outputOmitted":"<number>"}]}`)
		if len(turn.Raw) > 50_000 {
			t.Errorf("the turn takes %d bytes", len(turn.Raw))
		}
	})
}

func TestASubagentADeniedCommandAndThePlanAreSteps(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		if bot.Harness == "claude" {
			bot.Send(use("Agent", systest.Object{"description": "Look around", "prompt": "[[sh echo inside]] [[say Seen.]]"}))
		} else {
			bot.Send(use("spawn_agent", systest.Object{"task_name": "look", "message": "[[sh echo inside]] [[say Seen.]]", "fork_turns": "none"}))
		}
		var turn systest.JSON
		systest.Eventually(t, func() error {
			turn = s.Get(bot.Path + "/work")
			return turn.Fits(`{"turns":[{"summary":{"agents":1, "commands":1}, "steps":[
				{"kind":"agent", "status":"done", "output":"*Seen.*"}, {"title":"echo inside", "output":"inside*"}]}]}`)
		})
		expect.Equal(t, "the parent", turn.Text("turns.0.steps.1.parentId"), turn.Text("turns.0.steps.0.id"))
		bot.AwaitIdle()

		bot.Update(systest.Object{"permissions": "ask"})
		bot.Send("[[sh touch refused]] [[say Then not.]]")
		s.Do("POST "+s.AwaitOpenCard("*touch refused*")+"/answer", systest.Object{"choice": "deny"}).Has(200)
		awaitWork(t, s, bot.Path, `{"endedAt":"<time>", "summary":{"denied":1, "failed":0},
			"steps":[{"title":"touch refused", "status":"denied"}]}`)

		// A plan needs no card.
		bot.Ask(planning(bot) + "[[say Planned.]]")
		awaitWork(t, s, bot.Path, `{"summary":{"planned":2, "plannedDone":1, "tools":0}, "steps":[
			{"kind":"plan", "plan":[{"text":"Fix", "status":"completed"}, {"text":"Test", "status":"in_progress"}]}]}`)
	})
}

func TestWorkInARoomIsTheOwnersAloneAndGoesWithTheRoom(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude", systest.Object{"permissions": "auto"})
	room := s.CreateRoom("Desk", []*systest.Bot{bot})
	guest := s.CreateGuest("Visitor").Join(room.Invite())
	room.Ask("Only talk", bot)
	s.Get(room.Path + "/work").Is(`{"turns":[]}`)

	stream := s.DetailEvents()
	room.Ask("[[sh echo hid$((6*7))den]] [[say Done.]]", bot)
	stream.Await("changed", `{"kind":"work", "id":%q}`, room.ID)
	bot.Ask("[[sh echo direct]] [[say Done.]]")
	s.Get(room.Path+"/work").Is(`{"turns":[{"botId":%q, "roomIds":[%q], "steps":[{"output":"hid42den*"}]}]}`, bot.ID, room.ID)

	seat := bot.Seat()
	for _, reading := range []systest.JSON{
		s.Get(room.Path + "/export"), s.Get(bot.Path + "/export"), s.Get("/api/search?q=hid42den"), seat.Call("list_messages", nil),
		seat.Call("list_room_messages", systest.Object{"roomId": room.ID}),
	} {
		if strings.Contains(string(reading.Raw), "hid42den") {
			t.Errorf("a step is in %s", reading.Raw)
		}
	}
	guest.Do("GET "+room.Path+"/work", nil).Has(404)

	s.Do("DELETE "+room.Path, nil)
	s.Do("GET "+room.Path+"/work", nil).Refuses(404, "ROOM_NOT_FOUND")
	s.Get(bot.Path + "/work").Is(`{"turns":[{}, {}]}`)
	s.Stop()
	s.Backdate(daemon.Roomd, 31*24*time.Hour, `UPDATE rooms SET deleted_at = deleted_at - ?`)
	s.Start()
	systest.Eventually(t, func() error { return s.Get(bot.Path + "/work").Fits(`{"turns":[{"steps":[{"title":"echo direct"}]}]}`) })
}
