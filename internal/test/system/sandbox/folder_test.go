package sandbox_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func folders(write bool, paths ...string) systest.Object {
	list := []systest.Object{}
	for _, path := range paths {
		list = append(list, systest.Object{"path": path, "write": write})
	}
	return systest.Object{"folders": list}
}

// outside makes a folder that no bot has.
func outside(t *testing.T, s *systest.Server, name string) string {
	dir := filepath.Join(filepath.Dir(s.Root), name)
	systest.Plant(t, filepath.Join(dir, "plan"), "the plan of "+name)
	return dir
}

func TestAFolderIsReachedFromItsGrantUntilItIsRevoked(t *testing.T) {
	needLandlock(t)
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot, project := s.CreateBot("Mio", "claude"), outside(t, s, "project")
	s.Get(bot.Path).Is(`{"bot":{"confined":true, "folders":[], "writesSharedTools":false, "unixSockets":false}}`)
	systest.Plant(t, filepath.Join(bot.Dir, "environment", "setup.sh"), "echo ran >>runs; (env -i setsid sleep 601 &)")
	s.Stop()
	s.Start()
	use := fmt.Sprintf("[[sh cat %s/plan; touch %[1]s/new && echo wrote it]]", project)
	expect.Mentions(t, bot.Ask(use), "plan: Permission denied")

	bot.Update(folders(false, project)).Is(`{"bot":{"folders":[{"path":%q, "write":false}]}}`, project)
	expect.Mentions(t, bot.Ask(use), "the plan of project", "Permission denied")
	bot.Update(folders(true, project))
	expect.Mentions(t, bot.Ask(use), "wrote it")
	leftover := s.AwaitDescendant("sleep 601")

	gate := systest.NewGate(t)
	bot.Send("[[sh " + gate.Command + "]]")
	gate.Await()
	seat := bot.SeatPID()
	bot.Update(folders(false))

	if slices.ContainsFunc(s.Descendants(), func(p systest.Process) bool {
		return p.PID == leftover.PID || p.PID == seat || strings.Contains(p.Command, gate.Dir)
	}) {
		t.Errorf("code with the old reach still runs: %+v", s.Descendants())
	}
	expect.Mentions(t, bot.Ask("[[sh cat runs "+project+"/plan]]"), "ran\nran", "plan: Permission denied")
	launches := systest.ReadFile(t, filepath.Join(s.Root, "logs", "deliverd.log"))
	expect.Equal(t, "the launches that resumed the conversation", strings.Count(launches, `"resumed":true`), 3)
	s.Get("/api/access-changes").Is(`{"changes":[{"right":"writing", "granted":false}, {"right":"reading", "granted":false},
		{"right":"writing", "granted":true}, {"right":"reading", "granted":true, "subject":%q, "botId":%q}, {"right":"auto"}, {"right":"token"}]}`, project, bot.ID)
}

func TestAFolderThatHasBecomeALinkGivesNothing(t *testing.T) {
	needLandlock(t)
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot, project, private := s.CreateBot("Mio", "codex"), outside(t, s, "project"), outside(t, s, "private")
	bot.Update(folders(true, project))
	bot.Update(systest.Object{"writesSharedTools": true})

	expect.NoError(t, os.RemoveAll(project))
	expect.NoError(t, os.Symlink(private, project))

	answer := bot.Ask(fmt.Sprintf("[[sh touch %s/shared/tools/new && echo wrote it; cat %s/plan]]", s.Root, project))
	expect.Mentions(t, answer, "wrote it", "plan: Permission denied")
}

func TestAFolderThatWouldOpenTheSandboxIsRefused(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot, other, project := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude"), outside(t, s, "project")
	expect.NoError(t, os.Symlink(other.Dir, filepath.Join(project, "link")))
	for path, why := range map[string]string{
		"project":                            "not an absolute path",
		project + "/missing":                 "no folder",
		project + "/plan":                    "is a file",
		"/":                                  "all of BellTeam's data",
		s.Root:                               "all of BellTeam's data",
		s.Root + "/state":                    "part of BellTeam's data",
		s.Root + "/shared":                   "part of BellTeam's data",
		s.Root + "/shared/tools/../../state": "part of BellTeam's data",
		other.Dir:                            "part of BellTeam's data",
		project + "/link":                    "part of BellTeam's data",
		"/dev":                               "belongs to the kernel",
		"/usr":                               "runs programs from there",
	} {
		change := folders(true, project, path)
		change["name"] = "Changed"
		answer := s.Do("PATCH "+bot.Path, change).Has(http.StatusBadRequest).Is(`{"error":"BOT_FOLDER_INVALID"}`)
		expect.Mentions(t, answer.Text("message"), why)
	}
	s.Do("PATCH "+bot.Path, `{"confined":null}`).Refuses(http.StatusBadRequest, "BOT_CONFINED_INVALID")
	bot.Seat().Refused("update_self", systest.Object{"confined": false}, "TOOL_ARGUMENT_INVALID")
	s.Get(bot.Path).Is(`{"bot":{"name":"Mio", "confined":true, "folders":[]}}`)

	work := filepath.Join(s.Root, "shared", "work")
	expect.NoError(t, os.Mkdir(work, 0o700))
	bot.Update(folders(true, work, project+"/", project))
	// A folder that has gone does not keep the owner from changing the others.
	expect.NoError(t, os.RemoveAll(project))
	bot.Update(folders(false, work, project))
	s.Get(bot.Path).Is(`{"bot":{"confined":true, "folders":[{"path":%q, "write":false}, {"path":%q}]}}`, work, project)
}
