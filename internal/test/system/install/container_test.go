package install_test

import (
	"fmt"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// installs makes one package of each kind, since there is no network, and installs it as docs/bot-environment.md says.
const installs = `set -e
mkdir -p /tmp/npm /tmp/pip/tool-1.dist-info /tmp/deb/DEBIAN /tmp/deb/usr/bin
(cd /tmp/npm
 echo '{"name":"tool","version":"1.0.0","bin":{"npm-tool":"tool.js"}}' >package.json
 printf '#!/usr/bin/env node\nconsole.log("npm works")\n' >tool.js
 npm pack --silent >/dev/null)
(cd /tmp/pip
 echo 'print("pip works")' >tool.py
 printf 'Metadata-Version: 2.1\nName: tool\nVersion: 1\n' >tool-1.dist-info/METADATA
 printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >tool-1.dist-info/WHEEL
 : >tool-1.dist-info/RECORD
 zip -qr /tmp/tool-1-py3-none-any.whl .)
(cd /tmp/deb
 printf 'Package: tool\nVersion: 1\nArchitecture: all\nMaintainer: test\nDescription: test\n' >DEBIAN/control
 printf '#!/bin/sh\necho deb works\n' >usr/bin/deb-tool && chmod +x usr/bin/deb-tool
 dpkg-deb --root-owner-group --build . /tmp/tool.deb >/dev/null)

npm install --global --offline --silent /tmp/npm/tool-1.0.0.tgz
python3 -m venv .venv && .venv/bin/pip install --quiet --no-index /tmp/tool-1-py3-none-any.whl
dpkg-deb --extract /tmp/tool.deb "$BELLTEAM_ROOT/shared/tools/deb"
`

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
	bot := d.CreateBot(harness, harness)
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
	d.compose(installs, "exec", "-T", "bellteam", "tee", "/srv/bellteam/bots/"+bot.ID+"/installs.sh")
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
	answer := bot.Ask(`[[sh npm-tool; .venv/bin/python -m tool; $BELLTEAM_ROOT/shared/tools/deb/usr/bin/deb-tool]]`)
	expect.Mentions(d.t, answer, "npm works", "pip works", "deb works")
}
