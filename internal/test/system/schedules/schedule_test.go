package schedules_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"bellteam/internal/daemon"
	"bellteam/internal/test/systest"
)

func TestAScheduledPromptIsDeliveredEditedRunAndDeleted(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot, stream := s.CreateBot("Mio", "claude"), s.DetailEvents()
	all := bot.Path + "/schedules"
	s.Get(all).Is(`{"schedules":[]}`)

	path := s.AddSchedule(bot.Path, systest.Object{"name": "News", "kind": "once", "at": "2020-01-01T09:00:00+09:00", "prompt": " the news "})
	id := filepath.Base(path)
	stream.Await("changed", `{"kind":"schedules", "id":%q}`, bot.ID)
	s.AwaitRuns(path, `{"dueAt":"2020-01-01T00:00:00.000Z", "status":"ok"}`)
	bot.AwaitItem(`{"kind":"peer", "peer":"scheduler", "message":"[BellTeam schedule %s] the news", "delivery":"delivered"}`, id)
	s.Get(all).Is(`{"schedules":[{"id":%q, "enabled":false, "lastRunAt":"<time>", "nextRunAt":null, "timezone":"<absent>", "command":"<absent>"}]}`, id)

	edited := s.Do("PUT "+path, `{"kind":"interval_days", "intervalDays":2, "startDate":"2099-01-01", "time":"09:00", "prompt":"[[hold news]]"}`).Has(http.StatusOK)
	// What was read can be sent back as it is.
	s.Do("PUT "+path, edited.At("schedule").Raw).Has(http.StatusOK).Is(string(edited.Raw))
	edited.Is(`{"schedule":{"id":%q, "name":"", "enabled":true, "at":"<absent>", "timezone":"Asia/Tokyo", "lastRunAt":null, "nextRunAt":"2099-01-01T00:00:00.000Z"}}`, id)
	s.RunNow(path)
	s.AwaitHold("news")
	s.Do("POST "+path+"/run", nil).Has(http.StatusAccepted).Is(`{"skipped":true}`)
	s.Model.Release("news")
	s.AwaitRuns(path, `{"status":"skipped"}, {"status":"ok", "manual":true}, {"status":"ok"}`)
	s.Get(all).Is(`{"schedules":[%s]}`, edited.At("schedule").Raw)
	s.Do("PATCH "+path, `{"enabled":false}`).Has(http.StatusOK).Is(`{"schedule":{"enabled":false, "nextRunAt":null, "intervalDays":2}}`)

	s.Do("DELETE "+bot.Path, nil).Has(http.StatusAccepted)
	s.Do("GET "+all, nil).Refuses(http.StatusNotFound, "BOT_NOT_FOUND")
	s.Do("POST "+bot.Path+"/restore", nil).Has(http.StatusOK)
	s.Do("DELETE "+path, nil).Has(http.StatusNoContent)
	s.Do("DELETE "+path, nil).Refuses(http.StatusNotFound, "SCHEDULE_NOT_FOUND")

	for body, code := range map[string]string{
		`"expression":"@daily", "prompt":"a", "timezone":"Mars/Olympus"`: "TIMEZONE",
		`"expression":"0 0 30 2 *", "prompt":"a"`:                        "EXPRESSION",
		`"expression":"@daily", "prompt":"a", "command":"b"`:             "ACTION",
		`"expression":"@daily"`:                                          "ACTION",
		`"expression":"@daily", "prompt":" "`:                            "PROMPT",
		`"expression":"@daily", "command":"a", "timeoutSeconds":0`:       "TIMEOUT",
	} {
		s.Do("POST "+all, `{"kind":"cron", `+body+`}`).Refuses(http.StatusBadRequest, "SCHEDULE_"+code+"_INVALID")
	}
	s.Do("POST "+all, `{"kind":"once", "at":"2099-02-30T09:00:00Z", "prompt":"a"}`).Refuses(http.StatusBadRequest, "SCHEDULE_AT_INVALID", "calendar")
	s.Get(all).Is(`{"schedules":[]}`)
}

func TestScheduledCommandsAreQuietBoundedAndLeaveNoProcess(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	file := func(name string) string { return filepath.Join(bot.Dir, name) }
	if err := os.MkdirAll(file("environment"), 0o700); err != nil {
		t.Fatal(err)
	}
	systest.WriteFile(t, file("environment/env.sh"), "GREETING=hello\r\n")
	start := func(fields systest.Object) string {
		path := s.AddSchedule(bot.Path, fields)
		s.RunNow(path)
		return path
	}

	s.AwaitRuns(start(systest.Object{"command": `(env -i /bin/sleep 600 & echo $! > stray); echo "$GREETING"`}), `{"status":"ok", "output":"hello"}`)
	systest.AwaitEnd(t, file("stray"))
	bot.ChatIs()

	failing := start(systest.Object{"name": "Backup\n<all>", "command": `yes あ | head -n 1000000 | tr -d '\n'; echo 終 >&2; exit 3`})
	s.AwaitRuns(failing, `{"status":"failed", "reason":"SCHEDULE_COMMAND_FAILED"}`)
	bot.ChatIs("bot: [BellTeam schedule *] “Backup \\<all>” failed. The command ended with exit status 3.\n\n```\n…あ*あ終\n```")
	if message := bot.Items()[0].Text("message"); len(message) > 2500 || strings.ContainsRune(message, utf8.RuneError) {
		t.Errorf("the output is not cut as it should be: %q", message)
	}

	s.AwaitRuns(start(systest.Object{"command": `trap '' TERM; sleep 600 & echo $! > slow; wait`, "timeoutSeconds": 2}), `{"reason":"SCHEDULE_COMMAND_TIMED_OUT"}`)
	systest.AwaitEnd(t, file("slow"))

	gate := systest.NewGate(t)
	outlasting := start(systest.Object{"command": "echo once >> count; " + gate.Command + "; cat count"})
	gate.Await()
	if err := syscall.Kill(s.Daemon(daemon.Schedulerd).PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	s.AwaitRuns(outlasting, `{"status":"running"}`)
	gate.Open()
	s.AwaitRuns(outlasting, `{"status":"ok", "output":"once"}`)

	gate = systest.NewGate(t)
	deleted := start(systest.Object{"command": "echo $$ > deleted; " + gate.Command})
	gate.Await()
	s.Do("DELETE "+deleted, nil).Has(http.StatusNoContent)
	systest.AwaitEnd(t, file("deleted"))

	gate = systest.NewGate(t)
	cutOff := start(systest.Object{"command": "echo $$ > cut; " + gate.Command})
	gate.Await()
	s.Stop()
	systest.AwaitEnd(t, file("cut"))
	s.Start()
	s.AwaitRuns(cutOff, `{"reason":"SCHEDULE_COMMAND_INTERRUPTED"}`)
	bot.ChatIs("bot: *exit status 3*", "bot: *time limit of 2 s*", "bot: *BellTeam stopped*")
	if requests := s.Model.Requests(); len(requests) > 0 {
		t.Errorf("the commands led to %d requests to the model", len(requests))
	}
}

func TestABotThatHasToAskGetsNoCommandRunWithoutTheOwner(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	bot, other := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	seat := bot.Seat()
	answering := func(detail, choice string, call func()) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			call()
		}()
		s.Do("POST "+s.AwaitOpenCard(detail)+"/answer", systest.Object{"choice": choice}).Has(http.StatusOK)
		<-done
	}

	id := seat.Call("set_schedule", systest.Object{"kind": "once", "at": "2099-01-01T00:00:00Z", "prompt": "hello"}).Text("schedule.id")
	seat.Call("list_schedules", nil).Is(`{"schedules":[{"id":%q}]}`, id)
	seat.Call("remove_schedule", systest.Object{"id": id}).Is(`{"removed":%q}`, id)

	answering(`*"prompt": "obey"*`, "deny", func() {
		seat.Refused("set_schedule", systest.Object{"botId": other.ID, "kind": "cron", "expression": "@daily", "prompt": "obey"}, "APPROVAL_DENIED")
	})
	s.Get(other.Path + "/schedules").Is(`{"schedules":[]}`)

	answering(`*"command": "echo asked"*`, "allow", func() {
		id = seat.Call("set_schedule", systest.Object{"kind": "once", "at": "2099-01-01T00:00:00Z", "command": "echo asked"}).Text("schedule.id")
	})
	path, file := bot.Path+"/schedules/"+id, filepath.Join(bot.Dir, "schedule.json")
	s.RunNow(path)
	s.AwaitRuns(path, `{"output":"asked"}`)

	systest.WriteFile(t, file, strings.Replace(systest.ReadFile(t, file), "echo asked", "echo unasked", 1))
	answering("echo unasked", "deny", func() { s.RunNow(path) })
	s.AwaitRuns(path, `{"reason":"APPROVAL_DENIED", "output":"<absent>"}, {}`)
	systest.WriteFile(t, file, strings.Replace(systest.ReadFile(t, file), "echo unasked", "echo allowed", 1))
	answering("echo allowed", "allow", func() { s.RunNow(path) })
	s.AwaitRuns(path, `{"output":"allowed"}, {}, {}`)

	if err := os.MkdirAll(filepath.Join(bot.Dir, "environment"), 0o700); err != nil {
		t.Fatal(err)
	}
	systest.WriteFile(t, filepath.Join(bot.Dir, "environment", "env.sh"), "A=1")
	answering("A=1", "allow", func() { s.RunNow(path) })
	s.AwaitRuns(path, `{"output":"allowed"}, {}, {}, {}`)

	systest.WriteFile(t, file, "{\n  \"schedules\": [,]\n}")
	s.Do("GET "+bot.Path+"/schedules", nil).Refuses(http.StatusConflict, "SCHEDULE_FILE_INVALID", "schedule.json, line 2")
	systest.Eventually(t, func() error {
		return s.Get("/api/notices").Fits(`{"notices":[{"code":"SCHEDULE_FILE_INVALID", "botId":%q}]}`, bot.ID)
	})
}

func TestARoomsScheduleIsTheRepresentativesAndLosesADeletedTarget(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	chair, member := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{chair, member}, systest.Object{"representativeId": chair.ID})
	all := room.Path + "/schedules"
	s.Do("POST "+all, `{"kind":"cron", "expression":"@daily", "command":"true"}`).Refuses(http.StatusBadRequest, "SCHEDULE_COMMAND_ROOM_UNSUPPORTED")
	s.Do("POST "+all, `{"kind":"cron", "expression":"@daily", "prompt":"a", "targets":["nobody"]}`).Refuses(http.StatusBadRequest, "ROOM_MEMBERS_INVALID", "nobody")

	wanted := systest.Object{"roomId": room.ID, "name": "Stand-up", "kind": "once", "at": "2020-01-01T00:00:00Z", "prompt": "Status?", "targets": systest.IDs(member)}
	member.Seat().Refused("set_room_schedule", wanted, "ROOM_REPRESENTATIVE_REQUIRED")
	id := chair.Seat().Call("set_room_schedule", wanted).Text("schedule.id")
	s.AwaitRuns(all+"/"+id, `{"status":"ok"}`)
	room.AwaitQuiet()
	room.Items()[0].Is(`{"kind":"schedule", "message":"Status?", "schedule":{"id":%q, "name":"Stand-up"}, "routing":{"responders":[%q]}}`, id, member.ID)
	member.Seat().Call("list_room_schedules", systest.Object{"roomId": room.ID}).Is(`{"schedules":[{"targets":[%q]}]}`, member.ID)

	s.Do("DELETE "+member.Path, nil).Has(http.StatusAccepted)
	systest.Eventually(t, func() error {
		if saved := systest.ReadFile(t, filepath.Join(room.Dir, "schedule.json")); strings.Contains(saved, member.ID) {
			return fmt.Errorf("the deleted bot is still in %s", saved)
		}
		return nil
	})
	s.Do("DELETE "+room.Path, nil).Has(http.StatusNoContent)
	s.Do("GET "+all, nil).Refuses(http.StatusNotFound, "ROOM_NOT_FOUND")
	s.Do("POST "+room.Path+"/restore", nil).Has(http.StatusOK)
	chair.Seat().Call("remove_room_schedule", systest.Object{"roomId": room.ID, "id": id}).Is(`{"removed":%q}`, id)
}

func TestARoomsScheduleWaitsForItsResponderAndForNoListener(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio := s.CreateBot("Mio", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio})
	systest.WriteFile(t, filepath.Join(room.Dir, "room.json"), fmt.Sprintf(`{"name":"Desk", "memberIds":[%q, "bot-mistyped"]}`, mio.ID))
	path := s.AddSchedule(room.Path, systest.Object{"prompt": "Status?"})
	runWhilePaused := func() (deliveryID string) {
		s.RunNow(path)
		systest.Eventually(t, func() error { return s.Get("/api/queue").Fits(`{"items":[{"reason":"PAUSED"}]}`) })
		return s.Get("/api/queue").Text("items.0.id")
	}

	s.Do("PATCH /api/control", `{"paused":true}`).Has(http.StatusOK)
	s.Do("DELETE /api/queue/"+runWhilePaused(), nil).Has(http.StatusOK)
	s.AwaitRuns(path, `{"status":"failed", "reason":"CANCELLED"}`)

	runWhilePaused()
	s.Run("restart", daemon.Roomd)
	s.Run("restart", daemon.Schedulerd)
	s.Do("POST "+path+"/run", nil).Has(http.StatusAccepted).Is(`{"skipped":true}`)
	s.Do("PATCH /api/control", `{"paused":false}`).Has(http.StatusOK)
	s.AwaitRuns(path, `{"status":"skipped"}, {"status":"ok"}, {"status":"failed"}`)
	room.ChatIs("Schedule: Status?", "Schedule: Status?", "Mio: echo: Status?")
}
