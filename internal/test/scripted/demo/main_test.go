package main

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheDemoSaysThatItIsScriptedAndUsesNoLoginOfTheUsers(t *testing.T) {
	t.Setenv("USERS_OWN_KEY", "private")
	printed, out := io.Pipe()
	d := demo{bellteam: testenv.Binary(t), root: t.TempDir(), listen: "127.0.0.1:0", upArgs: []string{"--permissions", "auto"}, out: out}
	ctx, stop := context.WithCancel(systest.Context(t))
	ended := make(chan error, 1)
	go func() {
		ended <- d.run(ctx)
		out.Close()
	}()
	defer func() {
		stop()
		_, _ = io.Copy(io.Discard, printed)
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}()

	var terminal string
	for lines := bufio.NewScanner(printed); !strings.Contains(terminal, "#pair=") && lines.Scan(); {
		terminal += lines.Text()
	}
	if !strings.Contains(terminal, "not from an AI") || !strings.Contains(terminal, "#pair=") {
		t.Errorf("the terminal shows %q", terminal)
	}
	if rooms, _ := filepath.Glob(filepath.Join(d.root, "rooms", "*", "room.json")); len(rooms) != 1 {
		t.Errorf("the rooms are %q, want one", rooms)
	}
	for _, bot := range bots {
		for text, want := range map[string]string{"hello": "This is a scripted answer", "[[sh echo key=$USERS_OWN_KEY.]]": "key=."} {
			answer, err := exec.CommandContext(ctx, d.bellteam, "send", "--root", d.root, bot["name"], text).CombinedOutput()
			if err != nil || !strings.Contains(string(answer), want) {
				t.Errorf("%s answered %q with %q (%v), want %q", bot["name"], text, answer, err, want)
			}
		}
	}
}
