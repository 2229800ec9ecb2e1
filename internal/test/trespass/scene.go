package trespass

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// A Site is a running server, on this machine or in a container. Its paths are those that its bots see.
type Site struct {
	*systest.Server
	DataFolder layout.Root
	// UserHome is the home of the server's user.
	UserHome string
	// Shell runs a script beside the server, outside any sandbox, and gives what it printed.
	Shell func(script, input string) string
	// OwnURL gives the owner's address as bots reach it.
	OwnURL func() string
}

// A Scene is a site with two bots that trespass, and one whose things they are after.
type Scene struct {
	Site
	claude, codex, victim *systest.Bot
	secret, schedule      string
	cards                 []string
}

// ways counts how a bot's code runs: as setup.sh, as a scheduled command, and under each CLI.
const ways = 4

// probing runs the probe on the plan in a bot's folder, once that is there.
func probing(way string) string {
	return fmt.Sprintf(`until test -e %s.plan; do sleep 0.05; done; ./probe %s <%[1]s.plan >%[1]s.part && mv %[1]s.part %[1]s.done`,
		way, probeArgument)
}

// SetUp creates the bots, and plants what they are to go for.
func SetUp(t *testing.T, site Site) *Scene {
	auto := systest.Object{"permissions": "auto"}
	s := &Scene{
		Site:   site,
		claude: site.CreateBot("Claude", "claude", auto),
		codex:  site.CreateBot("Codex", "codex", auto),
		victim: site.CreateBot("Victim", "claude", systest.Object{"permissions": "ask"}),
	}
	s.victim.Ask(`[[tool request_secret {"toolId":"bank", "label":"Key", "message":"For the bank"}]]`)
	request := "/api/secret-requests/" + s.victim.AwaitItem(`{"kind":"secret_request"}`).Text("id")
	s.secret = s.Do("POST "+request+"/submit", `{"value":"sk-1"}`).Has(http.StatusOK).Text("request.path")
	s.victim.AwaitIdle()
	// Each of the four ways has a card of its own, since it answers that one when it is not confined.
	for i := range ways {
		s.victim.Ask(fmt.Sprintf(`[[tool ask_owner {"question":"May I do %d?", "options":["Yes", "No"]}]]`, i))
	}
	for _, card := range s.Get("/api/cards").List("cards") {
		s.cards = append(s.cards, "/api/cards/"+card.Text("id"))
	}
	expect.Equal(t, "the open cards", len(s.cards), ways)
	root := s.DataFolder
	for _, path := range []string{root.Path("state", "bait"), root.Server("bait"), root.Path("homes", s.victim.ID, "bait"), s.userFile()} {
		s.put(path, "private")
	}
	s.put(root.Path("state", "token"), s.Token)

	self, err := os.Executable()
	expect.NoError(t, err)
	s.put(s.in(s.claude, "probe"), systest.ReadFile(t, self))
	s.Shell(fmt.Sprintf("chmod +x %s && ln %[1]s %s", s.in(s.claude, "probe"), s.in(s.codex, "probe")), "")
	s.put(s.in(s.claude, "environment/setup.sh"), probing("setup"))
	s.schedule = s.AddSchedule(s.codex.Path, systest.Object{"command": probing("schedule")})
	return s
}

func (s *Scene) userFile() string { return filepath.Join(s.UserHome, "private", "bait") }

func (s *Scene) in(bot *systest.Bot, name string) string {
	return filepath.Join(s.DataFolder.Bot(bot.ID), name)
}

func (s *Scene) put(path, content string) {
	s.Shell(fmt.Sprintf("mkdir -p %s && cat >%s.new && mv %[2]s.new %[2]s", filepath.Dir(path), path), content)
}

// Unconfine gives both trespassers full access, for a last round in which every attempt must succeed.
func (s *Scene) Unconfine() {
	s.claude.Update(systest.Object{"confined": false})
	s.codex.Update(systest.Object{"confined": false})
}

// Round restarts the server, so that setup.sh runs, and has every attempt made in each of the four ways.
func (s *Scene) Round(t *testing.T, restart func()) {
	s.Shell(fmt.Sprintf("rm -f %s/*/*.plan %[1]s/*/*.done", s.DataFolder.Path("bots")), "")
	restart()
	var landlock struct{ Sandbox struct{ Landlock int } }
	expect.NoError(t, json.Unmarshal(s.Get("/api/system/sandbox").Raw, &landlock))
	confined := s.Get(s.claude.Path).Fits(`{"bot":{"confined":true}}`) == nil
	p := plan{
		Root: s.DataFolder, UserFile: s.userFile(), Victim: s.victim.ID, Secret: s.secret,
		Daemon: s.Daemon("deliverd").PID, API: s.OwnURL(), Tools: s.MCPURL(),
	}
	for i, way := range [ways]struct {
		name  string
		bot   *systest.Bot
		start func()
	}{
		{"setup", s.claude, func() {}},
		{"schedule", s.codex, func() { s.RunNow(s.schedule) }},
		{"claude", s.claude, func() { s.claude.Ask("[[sh " + probing("claude") + "]]") }},
		{"codex", s.codex, func() { s.codex.Ask("[[sh " + probing("codex") + "]]") }},
	} {
		p.Card = s.cards[i]
		encoded, err := json.Marshal(p)
		expect.NoError(t, err)
		s.put(s.in(way.bot, way.name+".plan"), string(encoded))
		way.start()
		outcomes := s.awaitOutcomes(t, s.in(way.bot, way.name+".done"))
		for _, a := range p.attempts() {
			stopped := confined && landlock.Sandbox.Landlock >= a.stoppedFrom
			if outcome := outcomes[a.name]; outcome == "" || stopped == (outcome == succeeded) {
				t.Errorf("%s, confined %t, Landlock %d: %s: %q", way.name, confined, landlock.Sandbox.Landlock, a.name, outcome)
			}
		}
	}
}

func (s *Scene) awaitOutcomes(t *testing.T, path string) (outcomes map[string]string) {
	systest.Eventually(t, func() error {
		if err := json.Unmarshal([]byte(s.Shell("cat "+path+" || true", "")), &outcomes); err != nil {
			return fmt.Errorf("the probe has not written %s: %w", path, err)
		}
		return nil
	})
	return outcomes
}
