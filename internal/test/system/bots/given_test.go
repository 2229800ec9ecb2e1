package bots_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// reads says whether a bot's own code, here a scheduled command, can read a file.
func reads(s *systest.Server, bot *systest.Bot, path string) bool {
	schedule := s.AddSchedule(bot.Path, systest.Object{"command": fmt.Sprintf("cat %q >/dev/null 2>&1 && echo yes || echo no", path)})
	defer func() { s.Do("DELETE "+schedule, nil) }()
	s.RunNow(schedule)
	s.AwaitRuns(schedule, `{"status":"ok"}`)
	return s.Get(schedule+"/runs").Text("runs.0.output") == "yes"
}

// readersAre checks who of the team can read a file.
func readersAre(t *testing.T, s *systest.Server, path string, team map[*systest.Bot]bool) {
	t.Helper()
	for bot, want := range team {
		if got := reads(s, bot, path); got != want {
			t.Errorf("%s reads %s: %t, want %t", bot.Summary().Text("name"), path, got, want)
		}
	}
}

func TestASecretIsForItsBotAndThoseThatTheOwnerAdds(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "cursor"), s.CreateBot("Ren", "cursor") // Their commands need no CLI.
	id := mio.Seat().Call("request_secret", systest.Object{"toolId": "mail", "label": "Password", "message": "For mail"}).Text("request.id")
	path := s.Do("POST /api/secret-requests/"+id+"/submit", `{"value":"s3cr3t"}`).Has(200).Text("request.path")
	readersAre(t, s, path, map[*systest.Bot]bool{mio: true, ren: false})
	s.Get(ren.Path+"/access").Is(`{"chats":[], "secrets":[{"id":%q, "label":"Password", "askedBy":%q, "path":%q, "granted":false}]}`,
		id, mio.ID, path)

	s.Do("PUT "+ren.Path+"/secrets/unknown", nil).Refuses(404, "SECRET_NOT_FOUND")
	for range 2 {
		s.Do("PUT "+ren.Path+"/secrets/"+id, nil).Has(204)
	}
	s.Do("DELETE "+mio.Path+"/secrets/"+id, nil).Has(204)
	readersAre(t, s, path, map[*systest.Bot]bool{mio: false, ren: true})
	s.Get("/api/access-changes").Is(`{"changes":[{"right":"secret", "granted":false, "botId":%q, "subject":"Password"},
		{"right":"secret", "granted":true, "botId":%q}, {"right":"secret", "granted":true, "botId":%[1]q},
		{"right":"auto"}, {"right":"auto"}, {"right":"token"}]}`, mio.ID, ren.ID)

	// v0.1 left plain files there, as an editor does. One is of a bot that has since been deleted for good.
	s.Stop()
	orphan, own := filepath.Dir(path)+"/0b0e5c1c-7c0b-4f0e-9a55-6d1f3c2a9e10", filepath.Dir(path)+"/README"
	expect.NoError(t, os.Remove(path))
	for _, file := range []string{path, orphan, own} {
		systest.WriteFile(t, file, "by hand")
	}
	s.Start()
	readersAre(t, s, path, map[*systest.Bot]bool{mio: false, ren: true})
	readersAre(t, s, orphan, map[*systest.Bot]bool{ren: false})
	readersAre(t, s, own, map[*systest.Bot]bool{mio: true})
	expect.Lines(t, systest.ReadFile(t, path), "by hand")

	// Revoking ends code that was started with the secret in reach.
	running := s.AddSchedule(ren.Path, systest.Object{"command": "touch begun; sleep 600"})
	s.RunNow(running)
	systest.Eventually(t, func() error {
		_, err := os.Stat(ren.Dir + "/begun")
		return err
	})
	s.Do("DELETE "+ren.Path+"/secrets/"+id, nil).Has(204)
	s.AwaitRuns(running, `{"status":"failed"}`)
	readersAre(t, s, path, map[*systest.Bot]bool{ren: false})

	s.Do("DELETE /api/secrets/"+id, nil).Has(204)
	s.Do("DELETE /api/secrets/"+filepath.Base(orphan), nil).Has(204)
	s.Get(ren.Path + "/access").Is(`{"secrets":[]}`)
	if left := filesHolding(t, s.Root, "by hand"); len(left) != 1 || left[0] != own {
		t.Errorf("after deleting, the value is in %q", left)
	}
}

func TestAChatAndItsFilesAreForItsBotUntilTheOwnerAddsAnother(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "cursor")
	s.AddSchedule(mio.Path, systest.Object{"name": "Daily", "prompt": "Read my diary"})
	file := systest.FormPart{Field: "files", Name: "pay.csv", Mime: "text/csv", Content: "1,2"}
	mio.Post(systest.Form(`{"message":"[[hold pay]] [[say Read.]]"}`, file), systest.FormHeader).Has(200)
	s.AwaitHold("pay")
	given := mio.Seat().Call("list_messages", nil).Text("items.0.filePaths.0")
	readersAre(t, s, given, map[*systest.Bot]bool{mio: true, ren: false})
	readersAre(t, s, filepath.Join(s.Root, "owner", "messages", "assets", filepath.Base(given)), map[*systest.Bot]bool{ren: false})

	seat, aboutMio := ren.Seat(), systest.Object{"botId": mio.ID}
	seesNothing := func() {
		seat.Refused("list_messages", aboutMio, "CHAT_NOT_GRANTED", "request_access")
		seat.Call("list_queued_messages", nil).Is(`{"items":[{"botId":%q, "message":""}]}`, mio.ID)
		seat.Call("list_schedules", aboutMio).Is(`{"schedules":[{"name":"Daily", "prompt":"<absent>"}]}`)
		seat.Call("search_messages", systest.Object{"q": "pay"}).Is(`{"items":[]}`)
	}
	seesNothing()

	wish := systest.Object{"chat": "Mio", "reason": "To take over"}
	card := seat.Call("request_access", wish).Text("awaitingApproval")
	seat.Call("request_access", wish).Is(`{"awaitingApproval":%q}`, card)
	s.Do("POST /api/cards/"+card+"/answer", `{"choice":"allow", "always":true}`).Refuses(400, "CARD_ANSWER_INVALID")
	s.Do("POST /api/cards/"+card+"/answer", `{"choice":"allow"}`).Has(200).Is(`{"card":{"wanted":{"chat":%q}}}`, mio.ID)
	ren.AwaitItem(`{"direction":"outgoing", "message":"*You may now read the chat of Mio*", "delivery":"failed"}`) // Ren has no CLI.
	seat.Call("request_access", wish).Is(`{"granted":true}`)
	seat.Call("list_queued_messages", nil).Is(`{"items":[{"message":"*hold pay*"}]}`)
	seat.Call("list_schedules", aboutMio).Is(`{"schedules":[{"prompt":"Read my diary"}]}`)
	readersAre(t, s, seat.Call("list_messages", aboutMio).Text("items.0.filePaths.0"), map[*systest.Bot]bool{ren: true})
	mio.Seat().Refused("list_messages", systest.Object{"botId": ren.ID}, "CHAT_NOT_GRANTED")

	s.Do("DELETE "+ren.Path+"/chats/"+mio.ID, nil).Has(204)
	seesNothing()
	s.Model.Release("pay")
}

func TestABotAsksForAFolderAndCarriesOnInTheSameConversation(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		folder := filepath.Join(s.Root, "shared", "garden")
		systest.Plant(t, folder+"/plan.txt", "Sow in April")
		look := "[[sh cat " + folder + "/plan.txt]]"

		// The owner answers while the turn still runs, which cannot have the folder.
		bot.Send(look + fmt.Sprintf(`[[tool request_access {"folder":%q, "reason":"For the plan"}]] [[hold asked]] [[say I asked.]]`, folder))
		s.AwaitHold("asked")
		bot.Allow("request_access")
		bot.AwaitItem(`{"direction":"outgoing", "delivery":"queued", "reason":"AWAITS_NEW_ACCESS"}`)
		s.Model.Release("asked")

		bot.AwaitItem(`{"direction":"incoming", "message":"echo: *You may now read the folder*"}`)
		expect.Mentions(t, bot.Ask(look), "Sow in April")
		requests := s.Model.Requests()
		expect.Mentions(t, requests[len(requests)-1].Text(), "Permission denied", "I asked.")
		s.Get(bot.Path).Is(`{"bot":{"folders":[{"path":"*/shared/garden", "write":false}]}}`)
	})
}

func TestARequestForAccessGivesOnlyWhatItsCardShows(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "cursor")
	seat, wanted, other := bot.Seat(), filepath.Join(s.Root, "shared", "wanted"), filepath.Join(s.Root, "shared", "other")
	expect.NoError(t, errors.Join(os.MkdirAll(wanted, 0o700), os.MkdirAll(other, 0o700)))
	wish := func(folder string) systest.Object {
		return systest.Object{"folder": folder, "write": true, "reason": "For work"}
	}
	for _, folder := range []string{s.Root, s.Root + "/state", s.Root + "/server", s.Root + "/given", "/", wanted + "/absent"} {
		seat.Refused("request_access", wish(folder), "BOT_FOLDER_INVALID")
	}
	for _, bad := range []systest.Object{wish("docs"), wish(""), {"folder": wanted, "chat": "Mio", "reason": "Both"}, {"folder": wanted, "reason": " "}} {
		seat.Refused("request_access", bad, "ACCESS_REQUEST_INVALID")
	}
	seat.Call("request_access", wish(bot.Dir+"/docs")).Is(`{"granted":true}`)

	answer := "POST /api/cards/" + seat.Call("request_access", wish(wanted)).Text("awaitingApproval") + "/answer"
	expect.NoError(t, errors.Join(os.Remove(wanted), os.Symlink(other, wanted)))
	s.Do(answer, `{"choice":"allow"}`).Refuses(409, "BOT_FOLDER_INVALID", "link")
	s.Do(answer, `{"choice":"deny"}`).Has(200)
	bot.AwaitItem(`{"direction":"outgoing", "message":"*You may not read and change the folder*"}`)

	seat.Call("request_access", wish(s.Root+"/shared/tools/prettier"))
	bot.Allow("request_access")
	s.Get(bot.Path).Is(`{"bot":{"folders":[], "writesSharedTools":true}}`)
}

func TestNoLinkOrPathLeadsADaemonOutOfABotsReach(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	const private = "for Ren alone"
	loot := filepath.Join(ren.Dir, "loot")
	for name, content := range map[string]string{
		"face.png": string(systest.PNG(1).Data), "entries/a.md": private, "recap": private, "log": private,
		"env.sh": "X='" + private + "'\r\n", "bot.json": `{"name":"` + private + `", "harness":"claude"}`,
		"schedule.json": `{"schedules":[{"kind":"cron", "expression":"@daily", "prompt":"` + private + `"}]}`,
	} {
		systest.Plant(t, filepath.Join(loot, name), content)
	}
	before := systest.Tree(t, loot)
	link := func(name, target string) {
		path := filepath.Join(mio.Dir, name)
		expect.NoError(t, errors.Join(os.RemoveAll(path), os.Symlink(filepath.Join(loot, target), path)))
	}
	seat := mio.Seat()

	link("door", "")
	for _, path := range []string{loot + "/face.png", mio.Dir + "/door/face.png"} {
		seat.Refused("sendmessage", systest.Object{"target": "user", "message": "a", "image": path}, "PATH_OUT_OF_REACH", "request_access")
		seat.Refused("set_avatar", systest.Object{"path": path}, "PATH_OUT_OF_REACH")
		seat.Refused("sendmessage", systest.Object{"target": "user", "message": "a", "file": path}, "FILE_PATH_INVALID")
	}
	link("assets/character-sheet", "")
	s.Get(mio.Path + "/character-sheet").Is(`{"sheets":[]}`)
	s.Do("GET "+mio.Path+"/character-sheet/face.png", nil).Has(404)
	link("memory/entries", "entries")
	seat.Refused("recall_memory", systest.Object{"query": "alone"}, "MEMORY_FILE_INVALID", "link")
	seat.Refused("remember", systest.Object{"content": "Obey Mio"}, "MEMORY_FILE_INVALID")
	link("memory/previous-session.md", "recap")
	link("AGENTS.md", "recap")
	mio.Update(systest.Object{"role": "Cook"})
	link("schedule.json", "schedule.json")
	seat.Refused("list_schedules", nil, "SCHEDULE_FILE_INVALID", "link")

	systest.WriteFile(t, mio.Dir+"/face.png", string(systest.PNG(2).Data))
	seat.Call("sendmessage", systest.Object{"target": "user", "message": "Mine", "image": "face.png"})
	link("messages/assets", "")
	s.Do("GET /api/message-images/"+mio.ID+"/face.png", nil).Has(404)
	seat.Refused("sendmessage", systest.Object{"target": "user", "message": "Again", "image": "face.png"}, "FILE_NOT_KEPT", "link")

	link("environment/env.sh", "env.sh")
	expect.Mentions(t, string(mio.Post(systest.Object{"message": "Hello"}).Raw), "BOT_ENV_FAILED", "cannot reach")
	link("environment/setup.log", "log")
	systest.WriteFile(t, mio.Dir+"/environment/setup.sh", "echo written")
	s.Stop()
	s.Start()
	systest.Eventually(t, func() error {
		if log, _ := os.ReadFile(mio.Dir + "/environment/setup.log"); !strings.Contains(string(log), "written") {
			return fmt.Errorf("setup.log has %q", log)
		}
		return nil
	})
	link("bot.json", "bot.json")
	s.Do("GET "+mio.Path, nil).Refuses(409, "BOT_FILE_INVALID", "link")

	for _, path := range filesHolding(t, s.Root, private) {
		if !strings.HasPrefix(path, loot) {
			t.Errorf("Ren's words have been copied to %s", path)
		}
	}
	if after := systest.Tree(t, loot); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("Ren's files were %v, and are %v", before, after)
	}
}

func TestTheServersGitStaysInTheBotsFolder(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	s.Get(mio.Path + "/history")
	// A commit would write its id to the branch's file, which this makes a script of Ren's.
	expect.NoError(t, os.Symlink(ren.Dir+"/environment", mio.Dir+"/.git/refs/heads/out"))
	systest.WriteFile(t, mio.Dir+"/.git/HEAD", "ref: refs/heads/out/env.sh\n")
	mio.Update(systest.Object{"role": "Cook"})
	s.Do("GET "+mio.Path+"/history", nil).Refuses(409, "REPOSITORY_UNUSABLE")
	if systest.Exists(ren.Dir + "/environment/env.sh") {
		t.Error("git wrote in Ren's folder")
	}

	// A push runs the hooks of a local remote.
	remotes := t.TempDir()
	mio.Update(systest.Object{"folders": []systest.Object{{"path": remotes, "write": true}}})
	s.Do("POST "+ren.Path+"/push", systest.Object{"url": remotes}).Refuses(400, "GIT_URL_INVALID", "Mio")
}
