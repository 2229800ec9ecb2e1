package rule_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bellteam/deliverd/internal/rule"
	"bellteam/internal/fault"
	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

// plant makes a folder with these files. A text that begins with "->" makes a link.
func plant(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	for name, text := range files {
		path := filepath.Join(dir, name)
		expect.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, isLink := strings.CutPrefix(text, "->"); isLink {
			expect.NoError(t, os.Symlink(target, path))
		} else {
			expect.NoError(t, os.WriteFile(path, []byte(text), 0o700))
		}
	}
	return dir
}

func TestOnlyOnePlainCommandPassesOnItsPrefix(t *testing.T) {
	rules := []*pb.Rule{{Prefix: "go test"}, {Edits: "/srv/site"}, {Tool: "mail/send"}}
	for want, commands := range map[bool][]string{
		true: {
			"go test", "  go   test ./... ", `"go" 'test' -run 'A|B;$(x)'`, "go test *.go", `g\o test`, "go test 'two\nlines'", "go test;",
			`/bin/bash -lc 'go test ./...'`, `/usr/bin/zsh -c "go test -run \"A B\""`,
		},
		false: {
			"", "go", "go testify", "go vet", "./go test", "'go test'", "go tes?", "go {test,run}", "go test 'open",
			"go test && go test", "go test; rm x", "go test\nrm x", "go test | sh", "go test || rm x", "go test &", "! go test",
			"go test $(rm x)", "go test `rm x`", `go test "$(rm x)"`, "go test <(rm x)", "go test $X", "go test $((1))", `go test $'\x41'`,
			"go test > x", "go test 2>&1", "go test < x", "go test <<E\nx\nE", "(go test)", "{ go test; }", "time go test",
			"PATH=. go test", "X=1; go test", "go test #\\\nrm x", "go test\r#; rm x", "go test @(x)",
			`/bin/bash -lc 'go test; rm x'`, `./bash -c 'go test'`, `/bin/bash -c 'go test' x`, `BASH_ENV=x bash -c 'go test'`,
			`bash -c 'go test' > x`, `bash -c "go test $X"`, `bash -ic 'go test'`, "go test " + strings.Repeat("(", 1<<20),
		},
	} {
		for _, command := range commands {
			if got := rule.Allows(rules, &pb.Action{Command: command}); got != want {
				t.Errorf("%.80q passes: %v", command, got)
			}
		}
	}
	expect.Equal(t, "its tool", rule.Allows(rules, &pb.Action{Tool: "mail/send"}), true)
	expect.Equal(t, "another tool", rule.Allows(rules, &pb.Action{Tool: "mail/send_all"}), false)
	expect.Equal(t, "an action that says nothing", rule.Allows(rules, nil), false)
}

// Bash itself is the judge here: what passes on "mine run" calls that once, and does nothing else.
func TestWhatPassesRunsOnlyItsOwnCommandInBash(t *testing.T) {
	const prelude = `mine() { echo "mine $1"; }; command_not_found_handle() { echo other >&3; }; exec 3>&1; PATH=/nowhere; eval "$1"`
	pieces := rapid.SampledFrom([]string{
		" ", " ", "x", "other", "mine run", "'", "'", `"`, `"`, `\`, "\n", "\r", "\t", ";", "&", "|", "#", "$", "(", ")", "`", "<", ">",
		"{", "}", ",", "*", "~", "=", "!", "[", "]", "$(other)", "';other;'", `";other;"`, `\'`, `\"`, "\u00a0",
	})
	dir, rules := t.TempDir(), []*pb.Rule{{Prefix: "mine run"}}
	rapid.Check(t, func(t *rapid.T) {
		for _, tail := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 7), 6, 6).Draw(t, "tails") {
			script := "mine run" + strings.Join(tail, "")
			wrapped := "/bin/bash -lc '" + strings.ReplaceAll(script, "'", `'"'"'`) + "'"
			passes := rule.Allows(rules, &pb.Action{Command: script})
			if rule.Allows(rules, &pb.Action{Command: wrapped}) != passes {
				t.Fatalf("%q is judged otherwise when it is wrapped", script)
			}
			if !passes {
				continue
			}
			bash := exec.Command("bash", "--norc", "-c", prelude, "bash", script)
			bash.Dir, bash.Env = dir, []string{}
			output, _ := bash.CombinedOutput()
			if made, _ := os.ReadDir(dir); string(output) != "mine run\n" || len(made) > 0 {
				t.Fatalf("%q passed, printed %q and made %v", script, output, made)
			}
		}
	})
}

func TestReadingTheOwnFolderAndTheProjectNeedsNoRule(t *testing.T) {
	outside := plant(t, map[string]string{"key": "", "deep/file": ""})
	own := plant(t, map[string]string{"notes.md": "", ".git/config": "[core]\n\tfsmonitor = ./watch\n"})
	project := plant(t, map[string]string{
		"main.go": "", ".git/config": "[core]\n", "sub/.git/config": "", "out": "->" + outside + "/deep", "gone": "->/nowhere/x",
	})
	passes := func(command string) bool {
		return rule.Allows(nil, &pb.Action{Command: command, Dir: project, ProjectDir: project, OwnDirs: []string{own}})
	}
	for _, command := range []string{
		"cat main.go " + own + "/notes.md", "/bin/bash -c 'nl -ba main.go | sed -n 1,80p'", "rg -n 'func (A|B)' -g '*.go' .", "ls -la && pwd",
		"find . -name '*.go'", "git status --short", "git --no-pager diff HEAD~1 -- main.go", "git -C " + project + " log -n 3 --oneline",
	} {
		expect.Equal(t, command, passes(command), true)
	}
	for _, command := range []string{
		"cat " + outside + "/key", "cat ../x", "cat out/file", "cat out/../key", "cat gone", "cat ~/x", "cat *", "cat /proc/self/cwd/main.go",
		"cat main.go > x", "cat main.go | sh", "./cat main.go", "rg --pre sh x", "rg -L x", "grep -R x", "grep -f" + outside + "/key",
		"find . -delete", "find . -exec rm {} +", "sed -i 1p main.go", "sed -n 1wx main.go", "sed -n 1p -i main.go", "sort -o x main.go",
		"git diff --output=x", "git diff --ext-diff", "git -c core.pager=x log", "git branch new", "git commit", "git -C sub status",
		"git -C " + own + " status", "git diff " + outside + "/key main.go", "cd sub && ls",
	} {
		expect.Equal(t, command, passes(command), false)
	}
	expect.Equal(t, "ls elsewhere", rule.Allows(nil, &pb.Action{Command: "ls", Dir: outside, ProjectDir: project}), false)
	for path, want := range map[string]bool{project + "/main.go": true, project + "/out/file": false, "": false} {
		expect.Equal(t, "reading "+path, rule.Allows(nil, &pb.Action{Read: []string{path}, ProjectDir: project}), want)
	}
}

func TestARuleForEditsCoversOnlyTheProjectsOrdinaryFiles(t *testing.T) {
	outside := plant(t, map[string]string{"file": ""})
	project := plant(t, map[string]string{
		"main.go": "", "out": "->" + outside, "gone": "->" + outside + "/new", "inner": "->.git",
		"docs/guide.md": "", "CLAUDE.md": "->docs/guide.md", "check.sh": "", ".git/hooks/pre-commit": "->../../check.sh",
	})
	expect.NoError(t, os.Link(outside+"/file", project+"/twin"))
	for want, names := range map[bool][]string{
		true: {"main.go", "new/deep/file.go", ".gitignore", "docs/.gitignore", "docs/other.md"},
		false: {
			"../x", "out/file", "out/new", "gone", "twin", "inner/config", "new/../.git/config", ".git/config", ".GIT/config", ".git/.gitignore",
			".claude/settings.json", ".codex/config.toml", ".mcp.json", ".gitattributes", "sub/AGENTS.md", "claude.local.md", "opencode.json",
			"bare/HEAD", "hooks/post-commit", "docs/guide.md", "check.sh", "docs",
		},
	} {
		for _, name := range names {
			action := &pb.Action{Edited: []string{project + "/main.go", project + "/" + name}, ProjectDir: project}
			expect.Equal(t, name+" passes", rule.Allows([]*pb.Rule{{Edits: project}}, action), want)
			expect.Equal(t, name+" has offers", len(rule.Offers(action)) > 0, want)
			expect.Equal(t, name+" passes on other rules", rule.Allows([]*pb.Rule{{Edits: outside}, {Prefix: "ls"}}, action), false)
		}
	}
}

func TestACardOffersTheWordsThatNameWhatACommandDoes(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./...": "go test", "/bin/bash -c 'git commit -m \"Fix it\"'": "git commit", "npm run lint -- --fix": "npm run lint",
		"uv run python -m pytest -q": "uv run python -m pytest", "sh test.sh -v": "sh test.sh", "make -j2": "make", "mkdir docs": "mkdir",
		"'./my test' -v": "'./my test'", "node --test": "node --test",
		"git -C x push": "", "python3 -c 1": "", "sudo make": "", "rm -rf x": "", "npx -y x": "", "A=1 make": "", "make && make": "", "sh": "",
	} {
		action, got := &pb.Action{Command: command}, ""
		for _, offer := range rule.Offers(action) {
			got = offer.GetRules()[0].GetPrefix()
			expect.Equal(t, command+" passes on its offer", rule.Allows(offer.GetRules(), action), true)
		}
		expect.Equal(t, command, got, want)
	}
}

func TestAPrefixHasOneSpellingOrIsRefused(t *testing.T) {
	for written, want := range map[string]string{
		" go \t 'test'\r\n": "go test", `echo "it's"`: `echo 'it'\''s'`, "make CC=gcc": "make CC=gcc", "ls 資料": "ls 資料",
		"": "", "git *": "", "a && b": "", "A=1 b": "", "a > b": "", "''": "", "a 'b": "", strings.Repeat("a", 501): "",
	} {
		made, err := rule.New(written, "")
		expect.Equal(t, written, made.GetPrefix(), want)
		expect.Equal(t, written+" is refused", fault.Is(err, "RULE_INVALID"), want == "")
	}
}
