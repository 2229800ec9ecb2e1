package codex

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/botenv"
	pb "bellteam/proto/bellteam/v1"
)

// printing matches a whole script that prints one file, and gives the program and the path. Nothing in it
// means anything to a shell but the quotes around a word.
var printing = sync.OnceValue(func() *regexp.Regexp {
	const reader = `cat|(?:head|tail)(?: -[nc] ?\d+)?|wc(?: -[lwc])?|sed -n (?:\d+,\d+p|'\d+,\d+p')`
	const plain = `\pL\pM\pN/._\-`
	return regexp.MustCompile(`^(` + reader + `) (?:-- )?(/[` + plain + `]+|'/[ ` + plain + `]+'|"/[ ` + plain + `]+")$`)
})

// printsOwnersFile is true for a command that only prints a file which the owner has attached. Codex has no
// tool for reading, and its own guess at what a command does is meant for display.
func printsOwnersFile(launch *pb.Launch, command string) bool {
	words, err := shellquote.Split(command)
	if err != nil || len(words) != 3 || words[1] != "-c" {
		return false
	}
	shell, script := words[0], printing().FindStringSubmatch(words[2])
	if script == nil || !isSystems(shell) || !slices.Contains([]string{"sh", "bash", "zsh"}, filepath.Base(shell)) {
		return false
	}
	// The model chooses the shell and its folder, and the bot's own folder comes first on its PATH.
	program, _, _ := strings.Cut(script[1], " ")
	env := botenv.Variables(launch.GetEnv())
	isRelative := func(dir string) bool { return !filepath.IsAbs(dir) }
	return !slices.ContainsFunc(filepath.SplitList(env.Get("PATH")), isRelative) && isSystems(env.Find(program)) &&
		harness.IsOwnersFile(launch, strings.Trim(script[2], `'"`))
}

func isSystems(program string) bool {
	dir, _ := filepath.Split(program)
	return dir == "/bin/" || dir == "/usr/bin/"
}
