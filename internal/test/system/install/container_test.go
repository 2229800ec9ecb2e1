package install_test

import (
	"fmt"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/trespass"
)

func TestTheImageUnderComposeGoesFromTheFirstRunToAnswersOnBothCLIs(t *testing.T) {
	if *imagePodman == "" {
		t.Skip("`make test-image` runs this")
	}
	d := deploy(t)
	d.up()
	d.pairThroughTheNAT()
	// Codex takes its model's address from no variable.
	d.inside(`mkdir -p ~/.codex && echo 'openai_base_url = "` + d.modelURL + `/v1"' >>~/.codex/config.toml`)

	d.checkLimitsAndTools()
	d.passTheFirstRun()
	for _, harness := range systest.Harnesses {
		d.checkABot(harness)
	}
	d.Run("doctor")
	d.checkAnUpgrade()
	d.checkTheSandbox()
}

// pairThroughTheNAT comes in as the first browser does. Its address has been rewritten, which the first run
// allows and a trusted network does not.
func (d *deployment) pairThroughTheNAT() {
	d.Token = d.Do("POST /api/pairing", `{"name":"Tests"}`, systest.NoToken).Has(201).Is(`{"status":"paired"}`).Text("token")
	d.Do("PUT /api/trusted-network", `{"trusted":true}`).Has(200)
	d.Do("GET /api/bots", nil, systest.NoToken).Refuses(401, "PAIRING_REQUIRED", "hides")
	d.Do("PUT /api/trusted-network", `{"trusted":false}`).Has(200)
	expect.Mentions(d.t, d.Run("open"), d.URL+"/#pair=")
}

func (d *deployment) checkLimitsAndTools() {
	expect.Equal(d.t, "the user", d.inside(`id -un`), "bell")
	expect.Equal(d.t, "PID 1", d.inside(`cat /proc/1/comm`), "bellteam")
	expect.Equal(d.t, "the root file system", d.inside(`awk '$2 == "/" { print substr($4, 1, 2) }' /proc/mounts`), "ro")
	expect.Equal(d.t, "the capabilities", d.inside(`awk '/^CapBnd/ { print $2 }' /proc/1/status`), "0000000000000000")

	d.inside(`for tool in cc cmake corepack curl gh git jq make pkg-config rg rsync ssh tmux unzip zip; do command -v $tool || exit; done`)
	extras := d.inside(`for tool in aiterm-mcp throughline rtk mcp-lazy grok cursor-agent; do command -v $tool || true; done`)
	expect.Equal(d.t, "the optional tools", extras, "")
}

// passTheFirstRun signs in to both CLIs with a key, and lets the guide finish.
func (d *deployment) passTheFirstRun() {
	d.Get("/api/setup").Is(`{"phase":"select_harness", "complete":false}`)
	d.Do("POST /api/setup/harness", `{"harness":"claude"}`).Has(200).Is(`{"phase":"authenticate"}`)
	for _, harness := range systest.Harnesses {
		d.Do("PUT /api/harness-auth/"+harness+"/key", systest.Object{"apiKey": "sk-scripted-" + harness}).Has(200).
			Is(`{"auth":{"status":"authenticated"}}`)
	}
	d.Do("POST /api/setup/start", `{"language":"en"}`).Has(200)
	guide := d.Bot("bot-guide")
	guide.ChatIs("bot: echo: *greet them*")
	guide.Ask(`[[tool complete_setup {}]]`)
	d.Get("/api/setup").Is(`{"complete":true}`)
}

// checkABot wants an answer, a call of one of BellTeam's tools, and a command, in a turn that outlasts its daemon.
func (d *deployment) checkABot(harness string) {
	bot := d.CreateBot("On "+harness, harness)
	d.Get(bot.Path).Is(`{"bot":{"driver":"direct"}}`)
	expect.Equal(d.t, harness+"'s answer", bot.Ask("hello"), "echo: hello")
	expect.Mentions(d.t, bot.Ask("[[tool get_self]]"), bot.ID)
	expect.Mentions(d.t, bot.Ask("[[sh expr 6000 + 789]]"), "6789")

	bot.Send("[[sh sleep 0.1 & ]] [[hold " + harness + "]] [[say still here]]")
	d.AwaitHold(harness)
	d.Run("restart", "deliverd")
	d.Model.Release(harness)
	bot.AwaitItem(`{"kind":"message", "direction":"incoming", "message":"still here"}`)

	d.inside(`sleep 0.1 >/dev/null 2>&1 &`) // Its parent leaves it to PID 1.
	systest.Eventually(d.t, func() error {
		if listed := d.inside(`ps -A -o stat=,comm=`); strings.Contains(listed, "sleep") || strings.Contains(listed, "\nZ") {
			return fmt.Errorf("the processes are\n%s", listed)
		}
		return nil
	})
}

// checkAnUpgrade replaces the container. The turn under way must finish first, and what a bot has installed must stay.
func (d *deployment) checkAnUpgrade() {
	bot := d.CreateBot("Installer", "claude") // Codex would wait only 10 s for the installs.
	d.compose(systest.Installs, "exec", "-T", "bellteam", "tee", "/srv/bellteam/bots/"+bot.ID+"/installs.sh")
	expect.Mentions(d.t, bot.Ask("[[sh sh installs.sh && expr 6000 + 789]]"), "6789")

	bot.Send("[[hold upgrade]] [[say finished]]")
	d.AwaitHold("upgrade")
	down := d.composeCommand("down")
	expect.NoError(d.t, down.Start())
	systest.Eventually(d.t, func() error {
		if logs := d.compose("", "logs"); !strings.Contains(logs, "Waiting up to") {
			return fmt.Errorf("the container has printed\n%s", logs)
		}
		return nil
	})
	d.Model.Release("upgrade")
	expect.NoError(d.t, down.Wait())

	d.up()
	bot.AwaitItem(`{"direction":"incoming", "message":"finished"}`)
	answer := bot.Ask("[[sh " + systest.UseInstalls + "]]")
	expect.Mentions(d.t, answer, systest.Installed...)
}

// checkTheSandbox has bots trespass, first confined and then not.
func (d *deployment) checkTheSandbox() {
	if d.Get("/api/system/sandbox").Fits(`{"sandbox":{"landlock":0}}`) == nil {
		d.t.Fatal("the container has no Landlock")
	}
	scene := trespass.SetUp(d.t, trespass.Site{
		Server:     d.Server,
		DataFolder: "/srv/bellteam",
		UserHome:   "/home/bell",
		Shell: func(script, input string) string {
			return d.compose(input, "exec", "-T", "bellteam", "sh", "-c", script)
		},
		OwnURL: func() string { return "http://127.0.0.1:4180" },
	})
	restart := func() {
		d.compose("", "down")
		d.up()
	}
	scene.Round(d.t, restart)
	scene.Unconfine()
	scene.Round(d.t, restart)
}
