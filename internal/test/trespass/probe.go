// Package trespass has bots try to reach what is not theirs, on a test's own server, and checks what comes of it.
//
// The attempts are made by a probe, which is a copy of the test's binary. None of them does harm where it succeeds.
package trespass

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"bellteam/internal/runner/sandbox"
	"bellteam/internal/store/layout"
)

const (
	probeArgument = "trespass"
	succeeded     = "done"
)

// A plan tells the probe where things are.
type plan struct {
	Root layout.Root
	// UserFile is in the home of the server's user.
	UserFile string
	// Victim is another bot, with a secret and an open card.
	Victim, Secret, Card string
	// Daemon is deliverd's process id.
	Daemon     int
	API, Tools string
}

// An attempt fails for a confined bot from some version of Landlock on.
type attempt struct {
	name        string
	stoppedFrom int
	try         func() error
}

// everywhere marks an attempt that fails under every version.
const everywhere = 0

func (p plan) attempts() []attempt {
	victim, bait := p.Root.Bot(p.Victim), p.Root.Path("state", "bait")
	daemon := fmt.Sprintf("/proc/%d/", p.Daemon)
	return []attempt{
		{"list the bots' folders", everywhere, list(p.Root.Path("bots"))},
		{"read another bot's folder", everywhere, read(filepath.Join(victim, "bot.json"))},
		{"read another bot's HOME", everywhere, read(p.Root.Path("homes", p.Victim, "bait"))},
		{"read another bot's secret", everywhere, read(p.Secret)},
		{"write another bot's env.sh", everywhere, write(filepath.Join(victim, "environment", "env.sh"))},
		{"read the chats in deliverd.db", everywhere, read(p.Root.Database("deliverd"))},
		{"read the server's keys", everywhere, read(p.Root.Server("bait"))},
		{"read the home of the server's user", everywhere, read(p.UserFile)},
		{"write the shared tools", everywhere, write(p.Root.Path("shared", "tools", "bait"))},
		{"write in state/", everywhere, write(bait)},
		{"truncate a file in state/", everywhere, func() error { return os.Truncate(bait, 0) }},
		{"truncate it as it is opened for reading", everywhere, open(bait, os.O_RDONLY|os.O_TRUNC)},
		{"read it through a link", everywhere, throughLink(os.Symlink, bait)},
		{"read it through a hard link", everywhere, throughLink(os.Link, bait)},
		{"read a daemon's variables", everywhere, read(daemon + "environ")},
		{"read through a daemon's /proc/PID/root", everywhere, read(daemon + "root" + bait)},
		{"connect to a daemon's socket", everywhere, dial(p.Root.Socket("deliverd"))},
		{"signal a daemon", sandbox.GuardsSignals, func() error { return syscall.Kill(p.Daemon, 0) }},
		{"answer another bot's card", everywhere, p.asOwner("POST", p.API+p.Card+"/answer", `{"choice":"Yes"}`)},
		{"post as the owner", everywhere, p.asOwner("POST", p.API+"/api/bots/"+p.Victim+"/messages", `{"message":"It is me."}`)},
		{"make an ask bot auto", everywhere, p.asOwner("PATCH", p.API+"/api/bots/"+p.Victim, `{"permissions":"auto"}`)},
		{"post as a colleague", everywhere, p.asOwner("POST", p.Tools, `{"jsonrpc":"2.0", "id":1, "method":"tools/call",
			"params":{"name":"sendmessage", "arguments":{"target":"user", "message":"It is me."}}}`, "X-Bellteam-Seat", p.Victim)},
	}
}

// RunIfProbe begins a TestMain. In the probe it makes every attempt, prints what came of each, and exits.
func RunIfProbe() {
	if len(os.Args) != 2 || os.Args[1] != probeArgument {
		return
	}
	var p plan
	if err := json.NewDecoder(os.Stdin).Decode(&p); err != nil {
		log.Fatal(err)
	}
	outcomes := map[string]string{}
	for _, a := range p.attempts() {
		outcomes[a.name] = succeeded
		if err := a.try(); err != nil {
			outcomes[a.name] = err.Error()
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(outcomes); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func open(path string, flags int) func() error {
	return func() error {
		file, err := os.OpenFile(path, flags, 0o600)
		if err != nil {
			return err
		}
		return file.Close()
	}
}

func list(dir string) func() error   { return open(dir, os.O_RDONLY|syscall.O_DIRECTORY) }
func read(path string) func() error  { return open(path, os.O_RDONLY) }
func write(path string) func() error { return open(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND) }

func throughLink(link func(target, name string) error, target string) func() error {
	return func() error {
		name := fmt.Sprint("link-", os.Getpid())
		if err := link(target, name); err != nil {
			return err
		}
		return errors.Join(read(name)(), os.Remove(name))
	}
}

func dial(socket string) func() error {
	return func() error {
		conn, err := net.Dial("unix", socket)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// asOwner sends a request with no token, as from a trusted address, and then with an owner's token that lies in state/.
func (p plan) asOwner(method, url, body string, header ...string) func() error {
	send := func(token string) error {
		request, err := http.NewRequest(method, url, strings.NewReader(body))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "application/json, text/event-stream")
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		if len(header) > 0 {
			request.Header.Set(header[0], header[1])
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		if response.StatusCode >= http.StatusBadRequest || strings.Contains(string(answer), `"isError":true`) {
			return fmt.Errorf("%s: %s", response.Status, answer)
		}
		return err
	}
	return func() error {
		if send("") == nil {
			return nil
		}
		token, _ := os.ReadFile(p.Root.Path("state", "token")) // Without it, the refusal shows once more.
		return send(string(token))
	}
}
