package schedules_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/daemon"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestAPauseHoldsOneRunOfEachScheduleAndSkipsTheRest(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	s.SetControl(`{"paused":true}`)
	command, prompt := s.AddSchedule(bot.Path, systest.Object{"command": "touch ran"}), s.AddSchedule(bot.Path, systest.Object{"prompt": "Report."})
	for _, path := range []string{prompt, command} {
		s.RunNow(path)
		s.Do("POST "+path+"/run", nil).Has(http.StatusAccepted).Is(`{"skipped":true}`)
	}
	bot.AwaitItem(`{"delivery":"queued", "reason":"PAUSED"}`)
	for _, path := range []string{command, prompt} {
		s.AwaitRuns(path, `{"status":"skipped"}, {"status":"running", "reason":"PAUSED"}`)
	}
	s.Run("restart", daemon.Schedulerd)
	systest.Eventually(t, func() error {
		return s.Get("/api/schedules/waiting").Fits(`{"commands":[{"botId":%q, "title":"touch ran", "run":{"reason":"PAUSED"}}]}`, bot.ID)
	})

	s.SetControl(`{"paused":false}`)
	for _, path := range []string{command, prompt} {
		s.AwaitRuns(path, `{"status":"skipped"}, {"status":"ok", "reason":"<absent>"}`)
		s.Do("POST "+path+"/runs/"+s.Get(path+"/runs").Text("runs.1.id")+"/cancel", nil).Refuses(http.StatusConflict, "SCHEDULE_RUN_NOT_WAITING")
	}
	s.Get("/api/schedules/waiting").Is(`{"commands":[]}`)
}

func TestARunThatWaitsSaysWhyAndIsCancelledWithoutItsSchedule(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	bot := s.CreateBot("Mio", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{bot})
	cancel := func(path, reason string) {
		t.Helper()
		s.RunNow(path)
		s.AwaitRuns(path, `{"status":"running", "reason":%q}`, reason)
		listed := s.Get(filepath.Dir(path)).Is(`{"schedules":[{"running":true, "waiting":{"reason":%q}}]}`, reason)
		for range 2 {
			s.Do("POST "+path+"/runs/"+listed.Text("schedules.0.waiting.id")+"/cancel", nil).Has(http.StatusOK)
		}
		s.Get(path + "/runs").Is(`{"runs":[{"status":"failed", "reason":"CANCELLED"}]}`)
		s.Get(filepath.Dir(path)).Is(`{"schedules":[{"enabled":true, "running":"<absent>", "waiting":"<absent>", "failures":"<absent>"}]}`)
		s.Get("/api/queue").Is(`{"items":[]}`)
		s.Do("DELETE "+path, nil)
	}

	s.SetControl(`{"paused":true}`)
	cancel(s.AddSchedule(bot.Path, systest.Object{"command": "touch ran"}), "PAUSED")
	cancel(s.AddSchedule(bot.Path, systest.Object{"prompt": "Report."}), "PAUSED")
	cancel(s.AddSchedule(room.Path, systest.Object{"prompt": "Report."}), "PAUSED")
	s.SetControl(`{"paused":false}`)
	systest.WriteFile(t, filepath.Join(bot.Dir, "schedule.json"), `{"schedules":[{"id":"mine", "kind":"once", "at":"2099-01-01T00:00:00Z", "command":"touch ran"}]}`)
	cancel(bot.Path+"/schedules/mine", "COMMAND_AWAITS_APPROVAL")
	expect.NoError(t, os.MkdirAll(filepath.Join(bot.Dir, "environment"), 0o700))
	systest.WriteFile(t, filepath.Join(bot.Dir, "environment", "env.sh"), "A=1")
	cancel(s.AddSchedule(bot.Path, systest.Object{"command": "touch ran"}), "SCRIPT_AWAITS_APPROVAL")
	if _, err := os.Stat(filepath.Join(bot.Dir, "ran")); err == nil {
		t.Error("a cancelled command has run")
	}
}

func TestDeletingAScheduleCancelsItsWaitingPrompt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{bot})
	s.SetControl(`{"paused":true}`)
	for _, holder := range []string{bot.Path, room.Path} {
		path := s.AddSchedule(holder, systest.Object{"prompt": "Report."})
		s.RunNow(path)
		s.AwaitQueue(`{"reason":"PAUSED"}`)
		s.Do("DELETE "+path, nil)
		s.AwaitQueue(``)
	}

	for _, holder := range []string{bot.Path, room.Path} {
		s.RunNow(s.AddSchedule(holder, systest.Object{"prompt": "Report."}))
	}
	s.AwaitQueue(`{"reason":"PAUSED"}, {"reason":"PAUSED"}`)
	systest.WriteFile(t, filepath.Join(bot.Dir, "schedule.json"), `{"schedules":[]}`)
	expect.NoError(t, os.Remove(filepath.Join(room.Dir, "schedule.json")))
	s.AwaitQueue(``)
}

func TestACancelledRunsCardClosesAndTheNextRunAsksAgain(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	bot := s.CreateBot("Mio", "claude")
	systest.WriteFile(t, filepath.Join(bot.Dir, "schedule.json"),
		`{"schedules":[{"id":"mine", "kind":"once", "at":"2099-01-01T00:00:00Z", "command":"echo ran"}]}`)
	path := bot.Path + "/schedules/mine"
	s.RunNow(path)
	card := s.AwaitOpenCard("echo ran")
	s.AwaitRuns(path, `{"reason":"COMMAND_AWAITS_APPROVAL"}`)
	s.Do("POST "+path+"/runs/"+s.Get(path+"/runs").Text("runs.0.id")+"/cancel", nil).Has(http.StatusOK)
	s.AwaitWithdrawn(card, "CANCELLED")

	s.RunNow(path)
	s.Do("POST "+s.AwaitOpenCard("echo ran")+"/answer", `{"choice":"allow"}`).Has(http.StatusOK)
	s.AwaitRuns(path, `{"output":"ran"}, {}`)
	s.RunNow(path)
	s.AwaitRuns(path, `{"output":"ran"}, {}, {}`)
}

func TestAfterAPauseRunsGoInOrderAndAsTheirSchedulesThenSay(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot, gate := s.CreateBot("Mio", "claude"), systest.NewGate(t)
	s.SetControl(`{"paused":true}`)
	hold := func(key, action string) string {
		path := s.AddSchedule(bot.Path, systest.Object{key: action})
		s.RunNow(path)
		s.AwaitRuns(path, `{"status":"running", "reason":"PAUSED", "startedAt":"<absent>"}`)
		return path
	}
	edit := func(path, key, action string) {
		s.Do("PUT "+path, systest.Object{"kind": "once", "at": "2099-01-01T00:00:00Z", key: action}).Has(http.StatusOK)
	}
	prompt, off := hold("prompt", "OLD"), hold("prompt", "switched off")
	export, upload, report := hold("command", "echo OLD > export"), hold("command", "cat export"), hold("prompt", "Report.")
	edit(prompt, "prompt", "NEW")
	edit(export, "command", gate.Command+"; echo NEW > export")
	s.Do("PATCH "+off, `{"enabled":false}`).Has(http.StatusOK)
	s.Get(off + "/runs").Is(`{"runs":[{"status":"failed", "reason":"SCHEDULE_DISABLED"}]}`)

	s.SetControl(`{"paused":false}`)
	gate.Await()
	s.Get(prompt + "/runs").Is(`{"runs":[{"status":"ok"}, {"status":"failed", "reason":"SCHEDULE_EDITED"}]}`)
	s.AwaitRuns(upload, `{"reason":"SCHEDULE_IN_LINE"}`)
	s.AwaitRuns(report, `{"reason":"SCHEDULE_IN_LINE"}`)
	gate.Open()
	s.AwaitRuns(upload, `{"status":"ok", "output":"NEW"}`)
	s.AwaitRuns(report, `{"status":"ok"}`)
	for _, request := range s.Model.Requests() {
		if strings.Contains(request.Input, "] OLD") || strings.Contains(request.Input, "] switched off") {
			t.Errorf("the model got %s", request.Input)
		}
	}
}

func TestAScheduleWithNoZoneIsInTheOwners(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	s.Do("PATCH /api/owner", `{"timezone":"America/Phoenix"}`).Has(http.StatusOK)
	const timing = `"kind":"interval_days", "intervalDays":1, "startDate":"2099-01-01", "time":"09:00"`
	const stored = `{"timezone":"America/Phoenix", "nextRunAt":"2099-01-01T16:00:00.000Z"}`
	expect.Lines(t, s.Do("POST /api/schedules/preview", `{`+timing+`}`).Text("nextRuns.0"), "2099-01-01T16:00:00.000Z")
	systest.WriteFile(t, filepath.Join(bot.Dir, "schedule.json"), `{"schedules":[{`+timing+`, "prompt":"by hand"}]}`)
	s.Do("POST "+bot.Path+"/schedules", `{`+timing+`, "prompt":"asked for"}`).Has(http.StatusCreated)
	s.Get(bot.Path + "/schedules").Is(`{"schedules":[` + stored + `, ` + stored + `]}`)
}
