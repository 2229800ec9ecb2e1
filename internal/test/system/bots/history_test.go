package bots_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// historyIs checks the newest commits, each as "AUTHOR ID: SUBJECT", and gives their ids.
func historyIs(t *testing.T, s *systest.Server, bot *systest.Bot, want ...string) (ids []string) {
	t.Helper()
	var got []string
	for _, commit := range s.Get(fmt.Sprintf("%s/history?limit=%d", bot.Path, len(want))).List("commits") {
		commit.Is(`{"id":"*", "at":"<time>", "subject":"*"}`)
		got, ids = append(got, commit.Text("authorId")+": "+commit.Text("subject")), append(ids, commit.Text("id"))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the history is\n%q, want\n%q", got, want)
	}
	return ids
}

func revert(s *systest.Server, bot *systest.Bot, commit string) *systest.Response {
	return s.Do("POST "+bot.Path+"/history/"+commit+"/revert", nil)
}

func TestARevertedPersonalityAndASkillReachTheModel(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, mio *systest.Bot) {
		mio.Update(systest.Object{"personality": "Gentle as a lamb"})
		mio.Update(systest.Object{"personality": "Grumpy as a bear"})
		writing, written := systest.NewGate(t), systest.NewGate(t)
		mio.Send("[[sh " + writing.Command + `; mkdir -p .agents/skills/tea; printf -- '---\ndescription: Brews sencha\n---\n' >.agents/skills/tea/SKILL.md; ` + written.Command + "]]")
		writing.Await()
		mio.Update(systest.Object{"speechStyle": "Brief"})
		writing.Open()
		written.Await()
		grumpy := historyIs(t, s, mio, "user: Change speech style", "user: Change personality")[1]
		revert(s, mio, grumpy).Has(200).Is(`{"commit":{"subject":"Revert \"Change personality\"", "authorId":"user"}}`)
		expect.Lines(t, systest.Git(t, mio.Dir, "status", "--porcelain"), "?? .agents/")
		written.Open()
		mio.AwaitIdle()

		mio.Ask("Who are you?")
		told := s.AwaitRequest("Who are you?").Input
		for _, words := range []string{"Gentle as a lamb", "Brief", ".agents/skills/tea/SKILL.md: Brews sencha"} {
			if !strings.Contains(told, words) || strings.Contains(told, "Grumpy") {
				t.Errorf("the next delivery lacks %q, or is grumpy:\n%s", words, told)
			}
		}
		// Nobody asks for the history, so this is the end of the turn's doing.
		systest.Eventually(t, func() error {
			if newest := systest.Git(t, mio.Dir, "log", "-1", "--format=%an: %s"); newest != "Mio: Add skills" {
				return fmt.Errorf("the newest commit is %q", newest)
			}
			return nil
		})
	})
}

func TestEachChangeIsACommitByItsAuthorOfWhatMakesTheBotItself(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	mio.Update(systest.Object{"role": "Cook", "personality": "Calm"})
	ren.CallAllowed("update_bot", systest.Object{"botId": mio.ID, "role": "Baker"})
	tea := mio.Seat().Call("remember", systest.Object{"content": "Likes tea"}).Text("memory.id")
	mio.Seat().Call("remember", systest.Object{"content": "For all", "scope": "shared"})
	s.Do("DELETE "+mio.Path+"/memory/"+tea, nil).Has(204)
	s.Run("restart", "deliverd")
	ids := historyIs(t, s, mio, "user: Remove memory", mio.ID+": Add memory", ren.ID+": Change role", "user: Change personality, role", "user: Create the bot")
	s.Get(mio.Path + "/history/" + ids[2][:8]).Is(`{"commit":{"authorName":"Ren"}, "revertible":true,
		"files":[{"path":"bot.json", "diff":"@@ *-  \"role\": \"Cook\",\n+  \"role\": \"Baker\",*"}]}`)

	systest.WriteFiles(t, mio.Dir, map[string]string{
		"docs/朝 \"1\".md": "a\nb\nc\nd\ne\n", ".agents/skills/tea/brew.sh": "true", "draft.txt": "staged",
		"environment/env.sh": "KEY=1", ".agents/skills/tea/.env": "KEY=1", ".agents/skills/tea/secrets/key": "1", "messages/assets/a.png": "1",
		"documents/room-1/plan/a.md": "1", "memory/previous-session.md": "1", "docs/site/README.md": "1",
	})
	systest.Git(t, filepath.Join(mio.Dir, "docs/site"), "init", "-q")
	expect.NoError(t, os.Symlink("../environment/env.sh", filepath.Join(mio.Dir, "docs/link.md")))
	systest.Git(t, mio.Dir, "add", "draft.txt")
	historyIs(t, s, mio, "hand: Add procedures, skills")
	expect.Lines(t, systest.Git(t, mio.Dir, "ls-tree", "-rz", "--name-only", "HEAD"), ".agents/skills/tea/brew.sh\x00bot.json\x00docs/朝 \"1\".md\x00identity.md\x00")
	expect.Lines(t, systest.Git(t, mio.Dir, "status", "--porcelain"), "A  draft.txt", "?? docs/link.md", "?? docs/site/")
	if identity := systest.ReadFile(t, filepath.Join(mio.Dir, "identity.md")); !strings.HasSuffix(identity, "# Mio\n\n## Personality\n\nCalm\n\n## Role\n\nBaker\n") {
		t.Errorf("identity.md is %q", identity)
	}

	revert(s, mio, ids[0]).Has(200)
	s.Get(mio.Path + "/memory?query=tea").Is(`{"items":[{"content":"Likes tea"}]}`)
	revert(s, mio, ids[0]).Refuses(409, "REVERT_NEEDLESS")
	revert(s, mio, ids[3]).Refuses(409, "REVERT_CONFLICT", "role")
	s.Get(mio.Path).Is(`{"bot":{"role":"Baker", "personality":"Calm"}}`)
	revert(s, mio, ids[4]).Refuses(409, "REVERT_UNSUPPORTED")
	for _, id := range []string{"HEAD", "--all", "1234567", strings.Repeat("a", 40), systest.Git(t, mio.Dir, "rev-parse", "HEAD:bot.json")} {
		revert(s, mio, id).Refuses(404, "COMMIT_NOT_FOUND")
	}
	s.Do("GET "+mio.Path+"/history?limit=1001", nil).Refuses(400, "HISTORY_PAGE_INVALID")

	systest.WriteFiles(t, mio.Dir, map[string]string{"docs/朝 \"1\".md": "A\nb\nc\nd\ne\n"})
	first := historyIs(t, s, mio, "hand: Change procedures")[0]
	systest.WriteFiles(t, mio.Dir, map[string]string{"docs/朝 \"1\".md": "A\nb\nc\nd\nE\n"})
	revert(s, mio, first).Has(200)
	expect.Lines(t, systest.ReadFile(t, filepath.Join(mio.Dir, "docs/朝 \"1\".md")), "a\nb\nc\nd\nE\n")

	systest.Git(t, mio.Dir, "commit", "-qm", "Keep the draft")
	revert(s, mio, historyIs(t, s, mio, ": Keep the draft")[0]).Refuses(409, "REVERT_UNSUPPORTED", "draft.txt")
	systest.Git(t, mio.Dir, "gc", "-q")
	mio.Update(systest.Object{"name": "<Mio>"})
	mio.Seat().Call("update_self", systest.Object{"position": "Chef"})
	historyIs(t, s, mio, mio.ID+": Change position", "user: Change name", ": Keep the draft")
	expect.Lines(t, systest.Git(t, mio.Dir, "fsck", "--no-dangling"))
}

func TestNothingInARepositoryMakesTheServerRunAProgram(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	historyIs(t, s, mio, "user: Create the bot")
	outside := t.TempDir()
	ran, trap, remote := filepath.Join(outside, "ran"), filepath.Join(outside, "trap"), filepath.Join(outside, "remote.git")
	systest.Git(t, outside, "init", "-q", "--bare", remote)
	script := "#!/bin/sh\necho \"$0 $*\" >>" + ran + "\n"
	systest.WriteFiles(t, outside, map[string]string{"trap": script})
	traps := map[string]string{
		".gitattributes": "* filter=x diff=x merge=x\n", ".git/info/attributes": "* filter=x diff=x merge=x\n", "docs/a.md": "a\nb\nc\nd\ne\n",
		".git/config": strings.ReplaceAll("[core]\nfsmonitor=T\npager=T\nalternateRefsCommand=T\n[filter \"x\"]\nclean=T\nsmudge=T\n[diff]\nexternal=T\n"+
			"[diff \"x\"]\ntextconv=T\n[merge \"x\"]\ndriver=T\n[commit]\ngpgSign\n[gpg]\nprogram=T\n[uploadpack]\npackObjectsHook=T\n"+
			"[protocol \"ext\"]\nallow=always\n[url \"ext::T \"]\ninsteadOf=/\n", "T", trap),
	}
	for _, hook := range []string{"pre-commit", "post-commit", "pre-push", "pre-receive", "reference-transaction", "post-index-change", "post-checkout"} {
		traps[".git/hooks/"+hook] = script
	}
	systest.WriteFiles(t, mio.Dir, traps)

	historyIs(t, s, mio, "hand: Add procedures")
	systest.WriteFiles(t, mio.Dir, map[string]string{"docs/a.md": "A\nb\nc\nd\ne\n"})
	commit := historyIs(t, s, mio, "hand: Change procedures")[0]
	systest.WriteFiles(t, mio.Dir, map[string]string{"docs/a.md": "A\nb\nc\nd\nE\n"})
	s.Get(mio.Path + "/history/" + commit).Is(`{"files":[{"diff":"*-a\n+A\n*"}]}`)
	revert(s, mio, commit).Has(200)
	s.Do("POST "+mio.Path+"/push", systest.Object{"url": remote}).Has(200)
	s.Do("POST "+mio.Path+"/push", systest.Object{"url": mio.Dir}).Refuses(400, "GIT_URL_INVALID", "data folder")
	s.Do("POST /api/clones", systest.Object{"url": mio.Dir}).Has(201)
	for _, url := range []string{"--upload-pack=" + trap, "ext::" + trap} {
		s.Do("POST /api/clones", systest.Object{"url": url}).Refuses(400, "GIT_URL_INVALID")
		s.Do("POST "+mio.Path+"/push", systest.Object{"url": url}).Refuses(400, "GIT_URL_INVALID")
	}
	s.Do("POST /api/clones", systest.Object{"url": outside + "/none; " + trap}).Refuses(502, "GIT_REMOTE_FAILED")
	if calls, err := os.ReadFile(ran); err == nil {
		t.Errorf("the server ran\n%s", calls)
	}
	systest.Git(t, mio.Dir, "status")
	if _, err := os.Stat(ran); err != nil {
		t.Error("plain git does not fall into these traps either")
	}

	expect.NoError(t, os.Remove(filepath.Join(mio.Dir, ".git/index")))
	expect.NoError(t, os.Symlink(filepath.Join(outside, "index"), filepath.Join(mio.Dir, ".git/index")))
	mio.Update(systest.Object{"role": "Cook"})
	s.Do("GET "+mio.Path+"/history", nil).Refuses(409, "REPOSITORY_UNUSABLE", ".git/index")
	expect.NoError(t, os.RemoveAll(filepath.Join(mio.Dir, ".git")))
	s.Get(mio.Path + "/history").Is(`{"hasMore":false}`)
	expect.Lines(t, systest.Git(t, mio.Dir, "ls-files"), "bot.json", "docs/a.md", "identity.md")
}

func TestWithoutGitBotsWorkAndTheHistoryAndTheDoctorSaySo(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.Env = append(s.Env, "PATH="+t.TempDir())
	s.Start()
	mio := s.CreateBot("Mio", "claude")
	mio.Update(systest.Object{"role": "Cook"})
	mio.Seat().Call("remember", systest.Object{"content": "Likes tea"})
	s.Do("GET "+mio.Path+"/history", nil).Refuses(409, "GIT_MISSING", "apt install git")
	s.Do("POST /api/clones", systest.Object{"url": t.TempDir()}).Refuses(409, "GIT_MISSING")
	if said := s.Try("doctor").Stdout; !strings.Contains(said, "apt install git") {
		t.Errorf("the doctor said\n%s", said)
	}
}

func TestALockInABotsRepositoryIsANoticeUntilItIsStale(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	historyIs(t, s, mio, "user: Create the bot")
	lock := filepath.Join(mio.Dir, ".git/refs/heads/main.lock")
	systest.WriteFile(t, lock, "")
	s.Do("PATCH "+mio.Path, systest.Object{"role": "Locked out"}).Has(200)
	systest.Eventually(t, func() error {
		return s.Get("/api/notices").Fits(`{"notices":[{"code":"REPOSITORY_UNUSABLE", "message":"*main.lock*"}]}`)
	})

	yesterday := time.Now().AddDate(0, 0, -1)
	expect.NoError(t, os.Chtimes(lock, yesterday, yesterday))
	s.Get(mio.Path + "/history")
	expect.Mentions(t, systest.Git(t, mio.Dir, "show", "HEAD:bot.json"), "Locked out")
	s.Get("/api/notices").Is(`{"notices":[]}`)
}
