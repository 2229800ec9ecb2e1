package aiterm

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/testenv"
	pb "bellteam/proto/bellteam/v1"
)

func TestAShellRunsNoTextThatWeType(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{
		"\n", "\n", "touch ran", ">ran", "$(touch ran)", "`touch ran`", "'", `"`, `\`, ";", "&&", "!!", "#", "EOF", "<<'EOF'", "Via BellTeam",
	}))
	ran := func(text string) bool {
		shell := exec.Command("bash", "--norc", "-i")
		shell.Dir, shell.Env, shell.Stdin = dir, []string{"PATH=" + testenv.SystemPath, "HISTFILE="}, strings.NewReader(text+"\n")
		shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Away from the tester's terminal.
		_ = shell.Run()
		return os.Remove(dir+"/ran") == nil
	}
	expect.Equal(t, "the shell runs bare text", ran("<bellteam-message>\ntouch ran"), true)
	rapid.Check(t, func(t *rapid.T) {
		input := &pb.Input{Context: strings.Join(pieces.Draw(t, "context"), ""), Text: strings.Join(pieces.Draw(t, "text"), "")}
		text, err := new(seat).typed(input, "TOKEN")
		if err != nil || ran(text) || !strings.HasSuffix(text, input.GetText()) {
			t.Fatalf("%q ran, or is not whole: %v", text, err)
		}
	})
}
