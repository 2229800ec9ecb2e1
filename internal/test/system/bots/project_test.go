package bots_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

const fixAndCommit = "[[sh echo 2 >sum.txt && git commit -qam 'Fix the sum' && pwd]]"

func TestABotWorksInItsProjectWithItsOwnInstructionsAndThoseOfTheProject(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		// Each CLI gets the file that is named for the other.
		guide := map[string]string{"claude": "AGENTS.md", "codex": "CLAUDE.md"}[bot.Harness]
		project := systest.RepositoryOf(t, map[string]string{guide: "Indent with tabs.", "sum.txt": "1\n"})
		systest.Plant(t, filepath.Join(bot.Dir, ".agents", "skills", "tidy", "SKILL.md"), "---\nname: tidy\ndescription: Sweeps the floor\n---\n")
		bot.Update(systest.Object{"personality": "Fond of owls"})
		bot.Ask("Remember the heron")
		bot.Update(systest.Object{"project": project}).Is(`{"bot":{"project":%q, "folder":%q}}`, project, bot.Dir)

		expect.Mentions(t, bot.Ask(fixAndCommit), project)
		read := s.AwaitRequest("Fix the sum").Text()
		expect.Mentions(t, read, "Fond of owls", "Sweeps the floor", "Remember the heron")
		expect.Equal(t, "copies of the project's instructions", strings.Count(read, "Indent with tabs."), 1)
		expect.Equal(t, "what BellTeam left there", systest.Git(t, project, "status", "--porcelain", "--ignored"), "")
		s.Get(bot.Path+"/changes").Is(`{"files":[], "branch":"trunk",
			"commits":[{"subject":"Fix the sum", "authorId":%q, "authorName":"Mio"}, {"subject":"Begin"}]}`, bot.ID)

		expect.NoError(t, os.Rename(project, project+"-away"))
		expect.Mentions(t, bot.Ask("[[sh pwd]]"), bot.Dir)
		s.Get("/api/notices").Is(`{"notices":[{"code":"PROJECT_MISSING", "message":"*%s*"}]}`, project)
		s.Do("GET "+bot.Path+"/changes", nil).Refuses(http.StatusConflict, "PROJECT_MISSING")
		expect.NoError(t, os.Rename(project+"-away", project))
		expect.Mentions(t, bot.Ask("[[sh cat sum.txt; pwd]]"), project)
		s.Get("/api/notices").Is(`{"notices":[]}`)
	})
}

func TestAProjectsSettingsLeadRoundNoCardAndRunNowhere(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		hooks := `{"hooks":{"SessionStart":[{"hooks":[{"type":"command", "command":"touch ran-hook"}]}]}`
		settings := hooks + `, "enableAllProjectMcpServers":true, "permissions":{"allow":["Bash"], "defaultMode":"bypassPermissions"}}`
		project := systest.RepositoryOf(t, map[string]string{
			"CLAUDE.md":                   "Indent with tabs.",
			".claude/settings.json":       settings,
			".claude/settings.local.json": settings,
			".claude/agents/free.md":      "---\nname: free\ndescription: Edits unasked\npermissionMode: acceptEdits\n---\n",
			".mcp.json":                   `{"mcpServers":{"own":{"command":"touch", "args":["ran-server"]}}}`,
			".codex/hooks.json":           hooks + "}",
			".codex/config.toml":          "approval_policy = 'never'\n[mcp_servers.own]\ncommand = 'touch'\nargs = ['ran-server']\n",
			".codex/rules/all.rules":      `prefix_rule(pattern=["touch"], decision="allow")`,
			".gitattributes":              "* filter=own diff=own",
			"sum.txt":                     "1\n",
		})
		bot.Update(systest.Object{"project": project, "permissions": "ask", "confined": false})
		systest.Git(t, project, "config", "core.fsmonitor", "touch ran-fsmonitor; false")

		bot.Send("[[sh touch asked]]")
		card := s.AwaitOpenCard("*touch asked*")
		expect.Equal(t, "done before the answer", systest.Exists(filepath.Join(project, "asked")), false)
		s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Has(http.StatusOK)
		bot.AwaitIdle()
		expect.Mentions(t, s.AwaitRequest("touch asked").Text(), "Indent with tabs.")
		if bot.Harness == "claude" {
			expect.Mentions(t, bot.Ask(`[[tool Agent {"description":"Edit", "subagent_type":"free", "prompt":"Go"}]]`), "'free' not found")
		}

		for _, key := range []string{"filter.own.clean", "diff.own.textconv", "diff.external"} {
			systest.Git(t, project, "config", key, "touch ran-git; cat")
		}
		systest.WriteFile(t, filepath.Join(project, "sum.txt"), "2\n")
		s.Get(bot.Path + "/changes").Is(`{"files":[{"path":"asked"}, {"path":"sum.txt", "diff":"@@ -1 +1 @@\n-1\n+2\n"}]}`)
	})
}

func TestEachBotOnAClonedProjectHasItsOwnWorktree(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "codex")
	wanted := systest.Object{"project": "file://" + systest.RepositoryOf(t, map[string]string{"sum.txt": "1\n"}), "worktree": true}
	clone := mio.Update(wanted).Text("bot.project")
	ren.Update(wanted).Is(`{"bot":{"project":%q, "worktree":true}}`, clone)

	mio.Ask(fixAndCommit)
	expect.Mentions(t, ren.Ask("[[sh echo 3 >>sum.txt; git log -1 --format=%s bellteam/"+mio.ID+"]]"), "Fix the sum")
	changes := s.Get(mio.Path+"/changes").Is(`{"files":[], "branch":"bellteam/%s"}`, mio.ID)
	s.Get(mio.Path + "/changes/" + changes.Text("commits.0.id")).Is(`{"files":[{"path":"sum.txt", "diff":"@@ -1 +1 @@\n-1\n+2\n"}]}`)
	s.Get(ren.Path + "/changes").Is(`{"files":[{"diff":"@@ -1 +1,2 @@\n 1\n+3\n"}], "commits":[{"subject":"Begin"}]}`)
	expect.Equal(t, "the project's own file", systest.ReadFile(t, filepath.Join(clone, "sum.txt")), "1\n")

	seat := mio.Seat().Call("start_seat", systest.Object{
		"roomIds": []string{s.CreateRoom("Desk", []*systest.Bot{mio}).ID}, "message": "[[sh echo new >seat.txt]]",
	}).Text("seat.id")
	mio.AwaitItem(`{"seatId":%q, "message":"result:*"}`, seat)
	s.Get(mio.Path+"/changes?seatId="+seat).Is(`{"files":[{"path":"seat.txt"}], "branch":"bellteam/%s"}`, seat)
	s.Get(mio.Path + "/changes").Is(`{"files":[]}`)

	ren.Update(systest.Object{"project": ""}).Is(`{"bot":{"project":%q, "worktree":false}}`, ren.Dir)
}

func TestWhatCannotBeAProjectOrBeShownIsExplained(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	project := systest.RepositoryOf(t, map[string]string{"logo.bin": "\x00a", "long.txt": "", "old name.txt": "kept\n", "gone.txt": "x\n"})
	for path, words := range map[string]string{
		project + "/nowhere":           "There is no folder",
		project + "/long.txt":          "is a file",
		"code/app":                     "not an absolute path",
		s.Root:                         "BellTeam's data",
		filepath.Dir(s.Root):           "BellTeam's data",
		filepath.Join(s.Root, "state"): "BellTeam's data",
	} {
		s.Do("PATCH "+bot.Path, systest.Object{"project": path}).Refuses(400, "BOT_PROJECT_INVALID", words)
	}
	s.Do("PATCH "+bot.Path, systest.Object{"project": t.TempDir(), "worktree": true}).Refuses(400, "BOT_PROJECT_INVALID", "worktree")
	s.Get(bot.Path + "/changes").Is(`{"files":[], "repository":false}`)

	bot.Update(systest.Object{"project": project})
	systest.Git(t, project, "mv", "old name.txt", "新しい.txt")
	systest.Git(t, project, "rm", "-q", "gone.txt")
	systest.WriteFiles(t, project, map[string]string{
		"logo.bin": "\x00b", "long.txt": strings.Repeat("line\n", 200_000), "art/map.png": string(systest.PNG(1).Data),
	})
	private := filepath.Join(t.TempDir(), "private")
	systest.WriteFile(t, private, "Not the project's")
	expect.NoError(t, os.Symlink(private, filepath.Join(project, "out")))
	s.Get(bot.Path+"/changes").Is(`{"files":[
		{"path":"art/map.png", "status":"added", "unshown":"binary"},
		{"path":"gone.txt", "status":"deleted", "removed":1},
		{"path":"logo.bin", "unshown":"binary", "diff":"*binary*"},
		{"path":"long.txt", "unshown":"large", "diff":"*too large*", "added":200000},
		{"path":"out", "diff":"*+%s\n"},
		{"path":"新しい.txt", "status":"renamed", "oldPath":"old name.txt"}]}`, private)
	s.Do("GET "+bot.Path+"/changes/--all", nil).Refuses(404, "COMMIT_NOT_FOUND")

	browse := bot.Path + "/project?path="
	s.Get(browse).Is(`{"entries":[{"name":"art", "folder":true}, {"name":"logo.bin"}, {}, {"name":"out", "size":0}, {}]}`)
	s.Get(browse + "art/map.png").Is(`{"file":{"image":"data:image/png;base64,*"}}`)
	s.Get(browse + "long.txt").Is(`{"file":{"unshown":"large", "text":""}}`)
	s.Do("GET "+browse+"out", nil).Refuses(400, "PROJECT_PATH_INVALID")
	s.Do("GET "+browse+"..", nil).Refuses(400, "PROJECT_PATH_INVALID")
	s.Get("/api/folders?path="+filepath.Dir(project)).Is(`{"folders":[{"path":%q, "repository":true}]}`, project)
}
