package logs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/natefinch/lumberjack.v2"
	"pgregory.net/rapid"

	"bellteam/internal/daemon"
	"bellteam/internal/daemon/logs"
	"bellteam/internal/store/layout"
)

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReaderGetsEveryLineOnceHoweverWritesAndRotationsFall(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		root := layout.Root(t.TempDir())
		must(rt, os.Mkdir(root.Path("logs"), 0o700))
		var written []string
		var unfinished string
		var rotations int
		appendText := func(text string) {
			file, err := os.OpenFile(root.Log("gateway"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
			must(rt, err)
			defer file.Close()
			_, err = file.WriteString(text)
			must(rt, err)
		}
		write := func() {
			line := fmt.Sprint(len(written), strings.Repeat("x", rapid.SampledFrom([]int{0, 80, 9000}).Draw(rt, "length")))
			if unfinished != "" {
				line, unfinished = unfinished, ""
				appendText("\n")
			} else if appendText(line); rapid.Bool().Draw(rt, "caught half way") {
				unfinished = line
				return
			} else {
				appendText("\n")
			}
			written = append(written, line)
		}
		writeSome := func() {
			for range rapid.IntRange(0, 6).Draw(rt, "writes") {
				write()
			}
			if unfinished == "" && rapid.Bool().Draw(rt, "rotate") {
				rotations++
				must(rt, os.Rename(root.Log("gateway"), root.Log(fmt.Sprint("gateway-", rotations))))
				appendText("")
			}
		}

		appendText("")
		for range 3 {
			writeSome()
		}
		reader := logs.NewReader(root, "gateway")
		defer reader.Close()
		count := rapid.IntRange(0, 12).Draw(rt, "count")
		got, err := reader.Last(count)
		must(rt, err)
		skipped := max(0, len(written)-count)
		for range 3 {
			writeSome()
			more, err := reader.Next()
			must(rt, err)
			got = append(got, more...)
		}
		if !slices.Equal(got, written[skipped:]) {
			rt.Fatalf("read %.8q, want %.8q", got, written[skipped:])
		}
	})
}

func TestLogsAreMergedByTime(t *testing.T) {
	root := layout.Root(t.TempDir())
	at := func(second string) string { return `{"time":"2026-01-01T00:00:` + second + `Z"}` }
	for name, seconds := range map[string][]string{"gateway": {"01", "01.5", "04"}, "mcpd": {"01.25", "03"}} {
		file := logs.NewFile(root, name)
		for _, second := range seconds {
			fmt.Fprintln(file, at(second))
		}
		must(t, file.Close())
	}
	reader := logs.NewReader(root, logs.Names...)
	defer reader.Close()
	got, err := reader.Last(4)
	if want := []string{at("01.25"), at("01.5"), at("03"), at("04")}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestWhateverADaemonPrintsBecomesRecordsAndTheLogIsRotated(t *testing.T) {
	root := layout.Root(t.TempDir())
	full := logs.NewFile(root, "roomd")
	filler := `{"msg":"` + strings.Repeat("x", full.(*lumberjack.Logger).MaxSize<<20-12) + "\"}\n"
	fmt.Fprint(full, filler)
	must(t, full.Close())

	pipe, err := logs.NewPipe(root, "roomd")
	must(t, err)
	daemon.LogFatal(daemon.NewLogger(pipe.Input, "roomd"), os.ErrInvalid)
	fmt.Fprint(pipe.Input, "panic: \xff broken\n\n", strings.Repeat("y", 200<<10), "\nthe end")
	must(t, pipe.Close())

	if cause := pipe.LastError(); !strings.HasPrefix(cause, "panic: ") || cause != strings.ToValidUTF8(cause, "") {
		t.Errorf("the last error is %q, want the panic in valid UTF-8", cause)
	}
	if rotated, _ := filepath.Glob(root.Log("roomd-*")); len(rotated) != 1 {
		t.Errorf("the rotated files are %q, want one", rotated)
	}
	text, err := os.ReadFile(root.Log("roomd"))
	must(t, err)
	for line := range strings.Lines(string(text)) {
		if record := logs.Parse(line); record.Time.IsZero() || record.Daemon != "roomd" {
			t.Errorf("%.80q is no record of roomd's", line)
		}
	}
	if !strings.Contains(string(text), `"text":"the end"`) || strings.Count(string(text), "y") < 200<<10 {
		t.Errorf("some output is missing from %.500q", text)
	}
}
