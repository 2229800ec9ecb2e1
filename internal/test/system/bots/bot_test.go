package bots_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestBotsAreCreatedListedEditedAndDeleted(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Get("/api/bots").Is(`{"bots":[]}`)
	s.Do("GET /api/bots", nil).HasHeaders("Content-Type: application/json; charset=utf-8", "Cache-Control: no-store")

	created := s.Do("POST /api/bots", `{"name":" Mio ","harness":"claude","position":"Clerk","role":"Keeps notes"}`).Has(201)
	bot := s.Bot(created.Text("bot.id"))
	if !regexp.MustCompile(`^bot-[0-9a-f]{8}$`).MatchString(bot.ID) {
		t.Errorf("the id is %q", bot.ID)
	}
	const profile = `"name":"Mio", "displayName":"Mio Clerk", "harness":"claude", "model":"", "reasoningEffort":"",
		"color":"violet", "profileText":"", "personality":"", "speechStyle":"", "position":"Clerk", "role":"Keeps notes",
		"avatar":"", "permissions":"ask"`
	for _, answer := range []systest.JSON{created, s.Get(bot.Path)} {
		answer.Is(`{"bot":{`+profile+`, "id":%q, "session":%[1]q, "project":%q}}`, bot.ID, bot.Dir)
	}
	s.Get("/api/bots").Is(`{"bots":[{`+profile+`, "id":%q, "session":"<absent>", "project":"<absent>",
		"avatarVersion":"", "online":false, "recent":null}]}`, bot.ID)

	bot.Update(systest.Object{"position": "", "color": "rose"}).Is(`{
		"bot":{"name":"Mio", "displayName":"Mio", "position":"", "color":"rose", "role":"Keeps notes"},
		"harnessChanged":false, "configurationChanged":false, "applying":false}`)
	bot.Update(systest.Object{"harness": "codex"}).Is(`{"bot":{"harness":"codex"}, "harnessChanged":true, "applying":false}`)
	if listed := s.Run("bots"); !strings.Contains(listed, bot.ID) || !strings.Contains(listed, "Mio") {
		t.Errorf("`bellteam bots` printed %q", listed)
	}

	s.Do("DELETE "+bot.Path, nil).Has(202).Is(`{"deleting":%q}`, bot.ID)
	s.Do("GET "+bot.Path, nil).Refuses(404, "BOT_NOT_FOUND")
	s.Get("/api/bots").Is(`{"bots":[]}`)

	s.Get("/api/trash/bots").Is(`{"bots":[{"id":%q, "displayName":"Mio", "deletedAt":"<time>", "expiresAt":"<time>"}]}`, bot.ID)
	s.Do("POST "+bot.Path+"/restore", nil).Has(200).Is(`{"bot":{"id":%q, "name":"Mio", "harness":"codex"}}`, bot.ID)
	s.Get("/api/trash/bots").Is(`{"bots":[]}`)
}

func TestABadProfileIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	before := s.Get("/api/bots").Raw

	long := strings.Repeat("x", 8001)
	for code, values := range map[string]map[string][]any{
		"BOT_NAME_INVALID":             {"name": {"", " \n", long[:101], 7, nil}},
		"BOT_POSITION_INVALID":         {"position": {long[:101], true}},
		"BOT_HARNESS_INVALID":          {"harness": {"emacs", []string{"claude"}}},
		"BOT_MODEL_INVALID":            {"model": {"--help", "a b", 1}},
		"BOT_REASONING_EFFORT_INVALID": {"reasoningEffort": {"--help", 1}},
		"BOT_COLOR_INVALID":            {"color": {"teal", 1}},
		"BOT_PROFILETEXT_INVALID":      {"profileText": {long, systest.Object{}}},
		"BOT_PERSONALITY_INVALID":      {"personality": {long, 1}},
		"BOT_SPEECHSTYLE_INVALID":      {"speechStyle": {long, 1}},
		"BOT_ROLE_INVALID":             {"role": {long, 1}},
		"BOT_AVATAR_INVALID":           {"avatar": {"https://pictures.example/a.png", "data:image/png;base64,", "data:image/png;base64,AAAA", 1}},
		"BOT_PERMISSIONS_INVALID":      {"permissions": {"root", 1}},
	} {
		for field, wrong := range values {
			for _, value := range wrong {
				s.Do("PATCH "+bot.Path, systest.Object{"role": "changed", field: value}).Refuses(400, code)
				s.Do("POST /api/bots", systest.Object{"name": "Ren", "harness": "codex", field: value}).Refuses(400, code)
			}
		}
	}
	s.Do("PATCH "+bot.Path, `{"nickname":"Ren"}`).Refuses(400, "BOT_UPDATE_FIELD_INVALID", "nickname")
	s.Do("PATCH "+bot.Path, `[]`).Refuses(400, "BOT_UPDATE_INVALID")
	s.Do("POST /api/bots", `{"harness":"claude"}`).Refuses(400, "BOT_NAME_INVALID")

	if after := s.Get("/api/bots").Raw; string(after) != string(before) {
		t.Errorf("the bots were\n%s\nand are now\n%s", before, after)
	}
}

func TestABotStartsAtItsFirstMessageInItsFolderWithItsInstructions(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		s.Do("PATCH /api/owner", `{"name":"Owner-Name","profile":"Grows tomatoes."}`).Has(200)
		s.Do("PUT /api/user-rules", `{"text":"Always use metric units."}`).Has(200)
		bot.Update(systest.Object{"personality": "Calm as a pond.", "role": "Keeps the ledger."})
		bot.Summary().Is(`{"online":false}`)
		if seats := s.Status().Seats; len(seats) != 0 {
			t.Errorf("before any message there are seats: %v", seats)
		}

		folder, err := filepath.EvalSymlinks(bot.Dir)
		if answer := bot.Ask("[[sh pwd -P]]"); err != nil || !strings.HasSuffix(answer, folder) {
			t.Errorf("the bot answered %q, want its folder %s (%v)", answer, folder, err)
		}

		bot.Summary().Is(`{"online":true}`)
		told := s.AwaitRequest("pwd").Transcript()
		for _, part := range []string{"Grows tomatoes.", "Always use metric units.", "sendmessage", "Calm as a pond."} {
			var found bool
			if _, told, found = strings.Cut(told, part); !found {
				t.Fatalf("%q is missing, or out of the order: owner, user rules, product rules, the bot", part)
			}
		}
	})
}

// What a command prints is known only to the CLI's own conversation. The chat never shows it, so no recap has it.
const (
	learnASecret = "[[sh expr 86753000 + 9]] [[say Noted.]]"
	theSecret    = "86753009"
)

func TestABotResumesItsConversationAfterItsCLIExits(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Ask(learnASecret)

		bot.KillCLI()
		bot.AwaitSummary(`{"online":false}`)
		bot.Send("what was it?")

		bot.ChatIs("owner: *", "bot: Noted.", "owner: what was it?", "bot: echo: what was it?")
		if !strings.Contains(s.AwaitRequest("what was it?").Text(), theSecret) {
			t.Error("the model was not given the earlier turn")
		}
	})
}

func TestRestartBeginsANewConversationAfterTheCurrentWork(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Send("[[hold work]] " + learnASecret)
		s.AwaitHold("work")

		s.Do("POST "+bot.Path+"/restart", nil).Has(202).Is(`{"restarting":%q}`, bot.ID)
		s.Model.Release("work")
		bot.ChatIs("owner: *", "bot: Noted.")
		bot.Ask("what was it?")

		if told := s.AwaitRequest("what was it?").Text(); strings.Contains(told, theSecret) || !strings.Contains(told, "Noted.") {
			t.Error("want a new conversation that begins with a recap of the chat")
		}
	})
}

func TestANewModelOrCLIAppliesFromTheNextMessage(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	bot.Ask("first")

	bot.Update(systest.Object{"model": "sonnet", "reasoningEffort": "low"}).Is(`{"configurationChanged":true, "applying":true}`)
	bot.Ask("second")
	if r := s.AwaitRequest("second"); !strings.Contains(r.Model, "sonnet") || r.Effort != "low" {
		t.Errorf("the model is %q at effort %q, want sonnet at low", r.Model, r.Effort)
	}

	bot.Update(systest.Object{"harness": "codex", "model": "gpt-5.5"}).Is(`{"harnessChanged":true, "applying":true}`)
	bot.Ask("third")
	if r := s.AwaitRequest("third"); r.API != "responses" || r.Model != "gpt-5.5" {
		t.Errorf("the model is %q over %s, want Codex's gpt-5.5", r.Model, r.API)
	}
}

func TestDeletingABotWaitsForItsWorkAndEndsItsCLI(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		finished := filepath.Join(t.TempDir(), "finished")
		bot.Send("[[hold work]] [[sh touch " + finished + "]]")
		s.AwaitHold("work")

		s.Do("DELETE "+bot.Path, nil).Has(202)
		bot.Post(`{"message":"still there?"}`).Refuses(404, "BOT_NOT_FOUND")
		s.Model.Release("work")

		systest.Eventually(t, func() error {
			if _, err := os.Stat(bot.Dir); err == nil || len(s.Status().Seats) > 0 {
				return errors.New("the bot's folder or seat is there")
			}
			return nil
		})
		if _, err := os.Stat(finished); err != nil {
			t.Errorf("the work was cut off: %v", err)
		}

		s.Do("POST "+bot.Path+"/restore", nil).Has(200)
		bot.Send("back again")
		bot.ChatIs("owner: [[hold work]]*", "bot: result:*", "owner: back again", "bot: echo: back again")
	})
}

func TestAHandEditOfAProfileIsPickedUpAndABrokenOneSidelinesOnlyItsBot(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "codex")
	file := filepath.Join(mio.Dir, "bot.json")

	systest.WriteFile(t, file, "\uFEFF{\r\n  \"schema\": \"bellteam.bot.v7\",\r\n  \"name\": \"美緒\",\r\n  \"harness\": \"claude\"\r\n}\r\n")
	mio.AwaitSummary(`{"name":"美緒"}`)

	systest.WriteFile(t, file, `{"schema":"bellteam.bot.v2", "displayName":"調査【あかり】", "title":"Chief", "harness":"claude"}`)
	mio.AwaitSummary(`{"name":"あかり", "role":"調査", "position":""}`)
	mio.Update(systest.Object{"color": "rose"})
	if saved := systest.ReadFile(t, file); !strings.Contains(saved, "bellteam.bot.v7") || strings.Contains(saved, "Chief") || strings.Contains(saved, "【") {
		t.Errorf("an old profile was saved as %s", saved)
	}

	const broken = "{\n  \"name\": \"Mio\"\n  \"harness\": \"claude\"\n}\n"
	systest.WriteFile(t, file, broken)
	systest.Eventually(t, func() error { return s.Get("/api/bots").Fits(`{"bots":[{"id":%q}]}`, ren.ID) })
	s.Do("PATCH "+mio.Path, `{"name":"Mio"}`).Refuses(409, "BOT_FILE_INVALID", "bot.json, line 3")
	if now := systest.ReadFile(t, file); now != broken {
		t.Errorf("the broken file was overwritten with %q", now)
	}
}

func TestAMisspeltKeyCreatesNothing(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio})
	for _, c := range []struct{ path, body, code string }{
		{"/api/rooms", `"name":"Lab", "memberIds":[]`, "ROOM"},
		{mio.Path + "/schedules", `"kind":"cron", "expression":"0 3 * * *", "command":"true"`, "SCHEDULE"},
		{room.Path + "/schedules", `"kind":"cron", "expression":"0 3 * * *", "prompt":"News"`, "SCHEDULE"},
		{mio.Path + "/memory", `"content":"Likes tea"`, "MEMORY"},
		{mio.Path + "/knowledge", `"title":"Tea", "content":"Green"`, "KNOWLEDGE"},
		{room.Path + "/invites", `"history":false`, "INVITE"},
	} {
		s.Do("POST "+c.path, `{`+c.body+`, "enable":false}`).Refuses(400, c.code+"_FIELD_INVALID", "enable")
	}
	s.Get("/api/rooms").Is(`{"rooms":[{}]}`)
	s.Get(mio.Path + "/schedules").Is(`{"schedules":[]}`)
}

func TestANewBotNeedsKnownFieldsAndANameOfItsOwn(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	ren := s.CreateBot("Ren", "claude", systest.Object{"position": "Cook"})
	s.Do("POST /api/bots", `{"name":"Ken", "harness":"claude", "permission":"ask"}`).Refuses(400, "BOT_FIELD_INVALID", "permission")
	s.Do("POST /api/clones", systest.Object{"url": mio.Dir, "nick": "Ken"}).Refuses(400, "BOT_FIELD_INVALID", "nick")
	for _, taken := range []string{`"name":" mio "`, `"name":"Mio", "position":"Clerk"`, `"name":"Ren"`, `"name":"Ren Cook"`} {
		s.Do("POST /api/bots", `{"harness":"claude", `+taken+`}`).Refuses(409, "BOT_DUPLICATE")
	}
	s.Do("PATCH "+ren.Path, `{"name":"Mio"}`).Refuses(409, "BOT_DUPLICATE", "Mio")
	s.Do("PATCH "+mio.Path, `{"name":"MIO"}`).Has(200)
	s.Get(mio.Path + "/history")
	s.Do("POST /api/clones", systest.Object{"url": mio.Dir, "name": "Mio"}).Refuses(409, "BOT_DUPLICATE")
	s.Do("POST /api/clones", systest.Object{"url": mio.Dir}).Has(201).Is(`{"bot":{"name":"MIO 2"}}`)
	s.Get("/api/bots").Is(`{"bots":[{}, {}, {}]}`)
}
