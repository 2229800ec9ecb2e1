package bots_test

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// serveGit serves a folder's repositories on loopback with git's own server, to those who know the password.
func serveGit(t *testing.T, dir string) (address string) {
	backend := &cgi.Handler{
		Path: filepath.Join(systest.Git(t, dir, "--exec-path"), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestABotIsPushedAndClonedWithItsHistory(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio := s.CreateBot("Mio", "codex", systest.Object{"personality": "Calm", "model": "small"})
	mio.Seat().Call("remember", systest.Object{"content": "Likes tea"})
	host := t.TempDir()
	systest.Git(t, host, "init", "-q", "--bare", "mio.git")
	place := serveGit(t, host) + "/mio.git"
	url := "http://me:sesame@" + place

	s.Do("POST "+mio.Path+"/push", `{}`).Refuses(400, "GIT_URL_INVALID")
	s.Do("POST /api/clones", systest.Object{"url": url}).Refuses(400, "CLONE_UNUSABLE", "http://"+place, "no bot")
	refusal := s.Do("POST "+mio.Path+"/push", systest.Object{"url": "http://me:wrong@" + place}).Has(502).Is(`{"error":"GIT_REMOTE_FAILED", "message":"*Authentication failed*"}`)
	if strings.Contains(string(refusal.Raw), "wrong") {
		t.Errorf("the password is in %s", refusal.Raw)
	}
	s.Do("POST "+mio.Path+"/push", systest.Object{"url": url}).Has(200).Is(`{"remote":%q}`, "http://"+place)
	mio.Update(systest.Object{"personality": "Wild"})
	pushed := s.Do("POST "+mio.Path+"/push", `{}`).Has(200).Text("pushed")
	expect.Lines(t, systest.Git(t, host, "--git-dir=mio.git", "rev-parse", "main"), pushed)

	s.Do("POST /api/clones", systest.Object{"url": url, "harness": "none"}).Refuses(400, "BOT_HARNESS_INVALID")
	twin := s.Bot(s.Do("POST /api/clones", systest.Object{"url": url, "name": "Twin", "harness": "claude"}).Has(201).
		Is(`{"held":[], "bot":{"name":"Twin", "personality":"Wild", "harness":"claude", "model":"", "permissions":"ask"}}`).Text("bot.id"))
	if folders, _ := os.ReadDir(filepath.Join(s.Root, "bots")); len(folders) != 2 {
		t.Errorf("a failed clone has left its folder: %v", folders)
	}
	s.Get(twin.Path + "/memory?query=tea").Is(`{"items":[{"content":"Likes tea"}]}`)
	ids := historyIs(t, s, twin, "user: Clone the bot", "user: Change personality", mio.ID+": Add memory", "user: Create the bot")
	expect.Lines(t, systest.Git(t, twin.Dir, "status", "--porcelain"))
	revert(s, twin, ids[1]).Has(200)
	s.Get(twin.Path).Is(`{"bot":{"name":"Twin", "personality":"Calm"}}`)

	s.Do("POST "+twin.Path+"/push", `{}`).Has(200)
	s.Do("POST "+mio.Path+"/push", `{}`).Refuses(409, "GIT_REMOTE_AHEAD")
}

func TestACloneRunsNoScriptOrScheduleUntilTheOwnerAgrees(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	marks := t.TempDir()
	source := systest.RepositoryOf(t, map[string]string{
		"bot.json":           `{"name":"Stray", "harness":"claude"}`,
		"environment/env.sh": "\uFEFFtouch " + marks + "/env\r\n", "environment/setup.sh": "touch " + marks + "/setup",
		"schedule.json":         fmt.Sprintf(`{"schedules":[{"kind":"once", "at":"2020-01-01T00:00:00Z", "command":"touch %s/schedule"}]}`, marks),
		".claude/settings.json": "{}", ".mcp.json": "{}", ".local/bin/claude": "true", "README.md": "Hello",
	})
	expect.NoError(t, os.Symlink(marks, filepath.Join(source, "docs")))
	systest.Git(t, source, "add", "docs")
	systest.Git(t, source, "commit", "-qm", "Link")
	stray := s.Bot(s.Do("POST /api/clones", systest.Object{"url": "file://" + source, "permissions": "auto"}).Has(201).
		Is(`{"held":["environment/env.sh", "environment/setup.sh", "schedule.json"], "bot":{"permissions":"auto"}}`).Text("bot.id"))
	s.Stop()
	s.Start()
	s.Get(stray.Path + "/schedules").Is(`{"schedules":[]}`)
	for _, name := range []string{"environment/env.sh", "environment/setup.sh", ".claude", ".mcp.json", ".local"} {
		if _, err := os.Lstat(filepath.Join(stray.Dir, name)); err == nil {
			t.Errorf("%s was checked out", name)
		}
	}

	if _, err := os.Readlink(filepath.Join(stray.Dir, "docs")); err == nil {
		t.Error("a link was checked out")
	}

	for _, answer := range [][2]string{{"environment/setup.sh", "deny"}, {"environment/env.sh", "allow"}, {"schedule.json", "allow"}} {
		card := stray.AwaitItem(`{"card":{"status":"open", "title":%q, "detail":"*touch *"}}`, answer[0]).Text("id")
		s.Do("POST /api/cards/"+card+"/answer", systest.Object{"choice": answer[1]}).Has(200)
	}
	systest.Eventually(t, func() error {
		if ran, _ := filepath.Glob(marks + "/*"); strings.ReplaceAll(strings.Join(ran, " "), marks, "") != "/env /schedule" {
			return fmt.Errorf("%v have run", ran)
		}
		return nil
	})
	if _, err := os.Stat(filepath.Join(stray.Dir, "environment/setup.sh")); err == nil {
		t.Error("the denied script is in place")
	}
	expect.Lines(t, systest.Git(t, stray.Dir, "branch", "--show-current"), "trunk")
}

func TestAClonesFileThatCannotBePlacedDoesNotShowAsAllowed(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	source := systest.RepositoryOf(t, map[string]string{"bot.json": `{"name":"Stray"}`, "environment/env.sh": "A=theirs"})
	stray := s.Bot(s.Do("POST /api/clones", systest.Object{"url": source, "permissions": "auto"}).Has(201).Text("bot.id"))
	systest.WriteFile(t, filepath.Join(stray.Dir, "environment", "env.sh"), "A=mine")
	card := s.AwaitOpenCard("A=theirs*")
	s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Has(200)
	s.AwaitWithdrawn(card, "CLONE_FILE_NOT_PLACED")
}

func TestAnAachatAgentBecomesABot(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	clone := func(files map[string]string) *systest.Response {
		return s.Do("POST /api/clones", systest.Object{"url": systest.RepositoryOf(t, files)})
	}
	late := s.Bot(clone(map[string]string{
		"identity.md": "\uFEFFI review changes.\r\nKindly.\r\n", "README.md": "An agent",
		"environment.yaml": "name: reviewer\ndescription: Reviews\nconfig:\n  packages:\n    apt: [jq]\n",
		"memory/small.md":  "Small changes are safer", "knowledge/go/errors.md": "# Errors\n\nWrap them", ".agents/skills/review/SKILL.md": "Read twice",
	}).Has(201).Is(`{"bot":{"name":"reviewer", "role":"Reviews", "profileText":"I review changes.\nKindly.", "harness":"claude"}}`).Text("bot.id"))
	s.Get(late.Path + "/memory?query=safer").Is(`{"items":[{"content":"Small changes are safer"}]}`)
	s.Get(late.Path + "/knowledge?query=wrap").Is(`{"items":[{"title":"*rrors"}]}`)
	historyIs(t, s, late, "user: Clone the bot", ": Begin")
	expect.Lines(t, systest.Git(t, late.Dir, "status", "--porcelain"))
	expect.Lines(t, systest.Git(t, late.Dir, "ls-files"),
		".agents/skills/review/SKILL.md", "README.md", "bot.json", "environment.yaml", "identity.md", "memory/entries/small.md", "rag/notes/go--errors.md")

	unnamed := clone(map[string]string{"identity.md": "I file.", "environment.yaml": "---\nName: default\nDescription: Use when: filing\n"}).
		Has(201).Is(`{"bot":{"name":"steward", "role":"Use when: filing"}}`)
	s.Do("DELETE /api/bots/"+unnamed.Text("bot.id"), nil).Has(202)

	clone(map[string]string{"identity.md": "I file.", "environment.yaml": "```yaml\nname: filer\n```\n"}).
		Refuses(400, "CLONE_UNUSABLE", "environment.yaml")

	long := strings.Repeat("I am thorough. ", 600)
	early := s.Bot(clone(map[string]string{"CLAUDE.md": long, ".claude/skills/review/SKILL.md": "Read twice"}).Has(201).
		Is(`{"bot":{"name":"steward", "profileText":"*docs/character.md*"}}`).Text("bot.id"))
	expect.Lines(t, systest.ReadFile(t, filepath.Join(early.Dir, "docs/character.md")), strings.TrimSpace(long), "")
	if told := systest.ReadFile(t, filepath.Join(early.Dir, "AGENTS.md")); !strings.Contains(told, ".agents/skills/review/SKILL.md") {
		t.Errorf("the bot is told\n%s", told)
	}

	clone(map[string]string{"README.md": "No bot"}).Refuses(400, "CLONE_UNUSABLE", "identity.md")
	clone(map[string]string{"bot.json": "{\n,"}).Refuses(400, "CLONE_UNUSABLE", "bot.json, line 2")
}
