package scripted_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/scripted"
	"bellteam/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRealCLIsPlayAScript(t *testing.T) {
	codex := []string{"codex", "exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"}
	for name, command := range map[string][]string{
		"claude":                  {"claude", "--allowedTools", "Bash", "-p"},
		"codex in code mode":      codex,
		"codex calling functions": append(codex, "--model", "gpt-5.5"),
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			model, err := scripted.Start()
			if err != nil {
				t.Fatal(err)
			}
			defer model.Close()
			const script = "[[think hm]] [[say Working.]] [[hold work]] [[sh expr 6 '*' 7]]"
			cli := exec.CommandContext(ctx, filepath.Join(testenv.CLIs(t), command[0]), append(command[1:], script)...)
			cli.Dir = t.TempDir()
			if cli.Env, err = model.Env(t.TempDir(), testenv.Path(t)); err != nil {
				t.Fatal(err)
			}
			var answer, log strings.Builder
			cli.Stdout, cli.Stderr = &answer, &log
			if err := cli.Start(); err != nil {
				t.Fatal(err)
			}

			if err := model.AwaitHold(ctx, "work"); err != nil {
				t.Error(err)
			}
			model.Release("work")

			if err := cli.Wait(); err != nil {
				t.Fatalf("%v\n%s%s", err, &answer, &log)
			}
			if got := strings.TrimSpace(answer.String()); !strings.HasPrefix(got, "result: ") || !strings.HasSuffix(got, "42") {
				t.Errorf("answer %q, want the command's output", got)
			}
			if _, err := model.Await(ctx, func(r *scripted.Request) bool { return r.Prompt() == script }); err != nil {
				t.Error(err)
			}
		})
	}
}
