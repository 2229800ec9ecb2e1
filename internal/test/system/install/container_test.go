package install_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

var imagePodman = flag.String("image.podman", "", "the podman that has localhost/bellteam, as `make test-image` passes it")

// asInCompose are the limits of deploy/compose.yaml. The network is the test's own, which has only loopback.
const asInCompose = `--read-only --read-only-tmpfs=false --user bell --cap-drop ALL --security-opt no-new-privileges ` +
	`--tmpfs /tmp:exec,size=8g --tmpfs /run:size=64m --network host --pull=never ` +
	`-v NAME-data:/srv/bellteam -v NAME-home:/home/bell -v NAME-local:/home/bell/.local`

// throughPodman stands in for the binary: `up` is a new container, and any other command runs in it.
const throughPodman = `#!/bin/sh
command=$1; shift 3 # The image has its own --root.
[ "$command" = up ] || exec %[1]s exec %[2]s bellteam "$command" "$@"
exec %[1]s run --rm --name %[2]s %[3]s localhost/bellteam up "$@" --listen :4180
`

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

func TestTheImageAnswersReadOnlyAndWithoutRootAndKeepsWhatBotsInstall(t *testing.T) {
	if *imagePodman == "" {
		t.Skip("`make test-image` runs this")
	}
	s, name := systest.New(t), "bellteam-test-"+strings.ToLower(rand.Text()[:8])
	podman := func(input string, args ...string) string {
		t.Helper()
		command := exec.Command(*imagePodman, args...)
		command.Stdin = strings.NewReader(input)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("podman %q: %v\n%s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	inside := func(script string) string { t.Helper(); return podman(script, "exec", "-i", name, "sh") }
	t.Cleanup(func() { podman("", "volume", "rm", "--force", name+"-data", name+"-home", name+"-local") })

	options := []string{strings.ReplaceAll(asInCompose, "NAME", name)}
	for _, variable := range s.Env {
		if key, _, _ := strings.Cut(variable, "="); !slices.Contains([]string{"HOME", "CODEX_HOME", "TMPDIR", "PATH"}, key) {
			options = append(options, "-e", variable)
		}
	}
	s.Binary, s.Env = filepath.Join(t.TempDir(), "bellteam"), []string{"PATH=" + os.Getenv("PATH")}
	expect.NoError(t, os.WriteFile(s.Binary, fmt.Appendf(nil, throughPodman, *imagePodman, name, strings.Join(options, " ")), 0o700))
	s.Flags = []string{"--grace", "1h"}
	s.Start()
	defer s.Stop()
	podman(systest.ReadFile(t, filepath.Join(s.Home, ".codex", "config.toml")), "exec", "-i", name, "tee", "/home/bell/.codex/config.toml")
	podman("", "healthcheck", "run", name)
	s.Run("doctor")
	const confined = "bell\nbellteam\nread-only\n0000000000000000"
	if got := inside(`id -un; cat /proc/1/comm; awk '$2 == "/" && $4 ~ /^ro/ { print "read-only" }' /proc/mounts
		awk '/^CapBnd/ { print $2 }' /proc/1/status`); got != confined {
		t.Errorf("the user, PID 1, root file system and capabilities are\n%s\nwant\n%s", got, confined)
	}
	inside(`for tool in cc cmake corepack curl gh git jq make pkg-config rg rsync tmux unzip zip; do command -v $tool || exit; done`)

	for _, harness := range systest.Harnesses {
		bot := s.CreateBot(harness, harness)
		bot.Send("[[sh sleep 0.1 & ]] [[hold " + harness + "]] [[say still here]]")
		s.AwaitHold(harness)
		s.Run("restart", "deliverd")
		s.Model.Release(harness)
		bot.ChatIs("owner: *", "bot: still here")
	}

	bot := s.CreateBot("Installer", "claude") // Codex would wait only 10 s for the installs.
	podman(installs, "exec", "-i", name, "tee", "/tmp/installs.sh")
	if answer := bot.Ask("[[sh sh /tmp/installs.sh && echo installed]]"); !strings.Contains(answer, "installed") {
		t.Errorf("the installs gave %s", answer)
	}
	inside(`sleep 0.1 &`) // Its parent leaves it to PID 1.
	systest.Eventually(t, func() error {
		if listed := inside(`ps -A -o stat=,comm=`); strings.Contains(listed, "sleep") || strings.Contains(listed, "\nZ") {
			return fmt.Errorf("the processes are\n%s", listed)
		}
		return nil
	})

	// An upgrade replaces the container, after the turn under way.
	bot.Send("[[hold upgrade]] [[say finished]]")
	s.AwaitHold("upgrade")
	s.BeginGracefulStop()
	s.Model.Release("upgrade")
	if state := s.Wait(); !state.Success() {
		t.Errorf("the container ended with %v", state)
	}
	s.Start()
	bot.AwaitItem(`{"direction":"incoming", "message":"finished"}`)
	answer := bot.Ask(`[[sh npm-tool; .venv/bin/python -m tool; $BELLTEAM_ROOT/shared/tools/deb/usr/bin/deb-tool]]`)
	for _, want := range []string{"npm works", "pip works", "deb works"} {
		if !strings.Contains(answer, want) {
			t.Errorf("in the next container the bot's tools gave %q, want %q", answer, want)
		}
	}
}
