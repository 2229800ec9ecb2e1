package bench_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

// comingToRest is time enough for each process to notice that it has no work, and give memory back.
const comingToRest = 6 * time.Second

// BenchmarkReady times `bellteam up` on a new root, from its start to its ready line.
func BenchmarkReady(b *testing.B) {
	var times []float64
	for b.Loop() {
		s := systest.New(b)
		times = append(times, milliseconds(s.Start))
		s.Stop()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times), "median-ms")
	b.ReportMetric(slices.Max(times), "slowest-ms")
}

// BenchmarkWarmTurn times a turn from its POST to the answer on the stream, and a turn of a bare Claude Code that has
// the same tools. They take turns, so that both meet the same load.
func BenchmarkWarmTurn(b *testing.B) {
	s := systest.Start(b, "--permissions", "auto")
	bot, stream := s.CreateBot("Mio", "claude"), s.DetailEvents()
	askBot := func(text string) {
		download(b, s.Request("POST "+bot.Path+"/messages", systest.Object{"message": text}))
		stream.Await("item", `{"item":{"direction":"incoming", "message":"echo: %s"}}`, text)
	}
	askBare := startBareClaude(b, s, bot)
	for range 5 {
		askBot("warm the bot")
		askBare("warm the bare CLI")
	}
	if ours, bare := s.AwaitRequest("the bot").Tools(), s.AwaitRequest("the bare CLI").Tools(); !slices.Equal(ours, bare) {
		b.Fatalf("the tools differ:\n%v\n%v", ours, bare)
	}

	var ours, bare []float64
	for b.Loop() {
		text := fmt.Sprint("turn ", len(ours))
		ours = append(ours, milliseconds(func() { askBot(text) }))
		bot.AwaitIdle()
		bare = append(bare, milliseconds(func() { askBare(text) }))
		bot.AwaitIdle() // the same breather for both
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours), "bellteam-ms")
	b.ReportMetric(median(bare), "bare-ms")
	b.ReportMetric(median(ours)/median(bare), "times-bare")
}

// startBareClaude runs Claude Code with a bot's tools and nothing else of BellTeam.
func startBareClaude(b *testing.B, s *systest.Server, bot *systest.Bot) (ask func(text string)) {
	tools := fmt.Sprintf(`{"mcpServers":{"bellteam":{"type":"http", "url":%q, "alwaysLoad":true,
		"headers":{"X-Bellteam-Seat":%q, "Authorization":"Bearer %s"}}}}`, s.MCPURL(), bot.ID, s.Token)
	claude := exec.Command(filepath.Join(testenv.CLIs(b), "claude"), "-p", "--verbose", "--input-format", "stream-json",
		"--output-format", "stream-json", "--mcp-config", tools,
		"--settings", `{"env":{"CLAUDE_CODE_ENABLE_TODO_TOOLS":"1"}}`,
		"--permission-prompt-tool", "stdio", "--disallowedTools", "EnterPlanMode,ExitPlanMode") // as a bot, it gets AskUserQuestion
	claude.Dir, claude.Env = b.TempDir(), s.Env
	stdin, inErr := claude.StdinPipe()
	stdout, outErr := claude.StdoutPipe()
	if err := errors.Join(inErr, outErr, claude.Start()); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		_ = stdin.Close()
		_ = claude.Wait()
	})
	frames := json.NewDecoder(stdout)
	return func(text string) {
		fmt.Fprintf(stdin, `{"type":"user", "message":{"role":"user", "content":%q}}`+"\n", text)
		var frame struct{ Type, Result string }
		for frame.Type != "result" {
			if err := frames.Decode(&frame); err != nil {
				b.Fatal(err)
			}
		}
		if frame.Result != "echo: "+text {
			b.Fatalf("the bare CLI answered %q", frame.Result)
		}
	}
}

func milliseconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds() * 1000
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// download leaves out the kit's check against the OpenAPI document, which would be timed too.
func download(b *testing.B, request *http.Request) (size int64) {
	response, err := http.DefaultTransport.RoundTrip(request)
	expect.NoError(b, err)
	defer response.Body.Close()
	if size, err = io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
		b.Fatalf("%s: %s, %v", request.URL, response.Status, err)
	}
	return size
}
