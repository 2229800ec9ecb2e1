package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"bellteam/deliverd/internal/harness"
	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/internal/fault"
	"bellteam/internal/runner/proctree"
	pb "bellteam/proto/bellteam/v1"
)

type none = struct{}

// A plan says what a pane is to run.
type plan struct {
	registration
	Session, Program, Model, Effort string
}

// Pane stands for a tmux session: a CLI and, when that has ended, a shell.
type Pane struct {
	plan
	turns  *harness.Turns
	cli    harness.Session
	tree   *proctree.Tree
	typing sync.Mutex

	mu         sync.Mutex // Guards the rest.
	written    transcript
	screen     string
	running    bool
	open       map[string]openMessage
	firstTyped time.Time
}

func runPane() error {
	p := &Pane{open: map[string]openMessage{}}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err = errors.Join(err, json.NewDecoder(os.Stdin).Decode(&p.plan), rpc.Register(p)); err != nil {
		return err
	}
	p.screen = "$ " + p.Program + " '<aiterm_subagent_context>\n…\n</aiterm_subagent_context>'\n"
	var code string
	if err := p.startCLI(); err != nil {
		p.cli, code = nil, fault.From(err).Code
		if p.tree != nil {
			p.tree.End()
		}
	}
	store(sessionFile(p.Session), session{os.Getpid(), listener.Addr().String()})
	printLine(code)
	go rpc.Accept(listener)
	// A test's end takes its folders along, and the pane with them.
	for found := true; found; time.Sleep(100 * time.Millisecond) {
		_, found = load[session](sessionFile(p.Session))
	}
	p.tree.End()
	return nil
}

// startCLI speaks Claude Code's protocol to every CLI but Codex, so that it can stand in for the others.
func (p *Pane) startCLI() error {
	name := "claude"
	if p.Harness == "codex-cli" {
		name = "codex"
	}
	kind, err := catalog.Find(name)
	if err != nil {
		return err
	}
	dir, _ := os.Getwd()
	p.turns = harness.NewTurns(p.note, false)
	p.cli, _, err = kind.Start(context.Background(), &harness.Host{
		Harness: kind, Path: p.Program, Turns: p.turns, Spawn: p.spawn, Show: func(string) {},
		Launch: &pb.Launch{Dir: dir, Env: os.Environ(), Model: p.Model, Effort: p.Effort, Permissions: pb.Permissions_PERMISSIONS_AUTO},
	})
	return err
}

type process struct {
	io.Reader
	io.Writer
	tree *proctree.Tree
}

func (p process) Wait() int { return p.tree.Wait().ExitStatus() }

func (p *Pane) spawn(args ...string) (harness.Process, error) {
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	defer childIn.Close()
	defer childOut.Close()
	cmd := exec.Command(p.Program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Env = childIn, childOut, os.Environ()
	tree, err := proctree.Start(cmd, p.LaunchID)
	if err = errors.Join(inErr, outErr, err); err != nil {
		return nil, err
	}
	p.tree = tree
	go func() {
		// Codex's own process would outlive the script that npm starts it with.
		tree.Wait()
		_ = stdin.Close()
	}()
	return process{stdout, stdin, tree}, nil
}

func (p *Pane) alive() bool {
	if p.cli == nil {
		return false
	}
	select {
	case <-p.cli.Done():
		return false
	default:
		return true
	}
}

// Sight is how a pane is.
type Sight struct {
	Alive, Busy bool
	Processes   int
	Screen      string
}

// Look serves every question about the pane.
func (p *Pane) Look(_ none, seen *Sight) error {
	p.mu.Lock()
	*seen = Sight{Alive: p.alive(), Busy: p.running || len(p.open) > 0, Screen: p.screen}
	since := p.firstTyped
	p.mu.Unlock()
	if !since.IsZero() && !seen.Busy && p.tree.HasWork(since, filepath.Base(p.Program)+"-") {
		seen.Processes = 1
	}
	return nil
}

// Settings are a model and an effort.
type Settings struct{ Model, Effort string }

// Configure changes them in an idle CLI.
func (p *Pane) Configure(settings Settings, _ *none) error {
	var seen Sight
	if _ = p.Look(none{}, &seen); seen.Busy || !seen.Alive {
		return errors.New("not idle")
	}
	return p.cli.Configure(context.Background(), settings.Model, strings.Replace(settings.Effort, "ultracode", "max", 1))
}

// intoShell is what becomes of text that is pasted after the CLI has ended.
func (p *Pane) intoShell(text string) {
	shell := exec.Command("bash", "--norc", "-i")
	shell.Stdin = strings.NewReader(text + "\n")
	output, _ := shell.CombinedOutput()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.screen += fmt.Sprintf("$ %s\n", output)
}
