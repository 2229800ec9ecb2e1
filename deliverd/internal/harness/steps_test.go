package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

// reported gives what leaves a launch for some steps.
func reported(launch *pb.Launch, steps ...*pb.Step) *pb.StepsChanged {
	all := new(pb.StepsChanged)
	s := newSteps(func(event *pb.SeatEvent) {
		all.Steps = append(all.Steps, event.GetSteps().GetSteps()...)
		all.Omitted += event.GetSteps().GetOmitted()
	})
	s.MaskSecretsOf(launch)
	for _, step := range steps {
		s.Report(step)
	}
	s.flush()
	return all
}

func TestEachKindOfSecretIsMaskedInEachPartOfAStep(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"given/mio/secrets/a":  "pa\"ss<word\n",
		"server/secrets/b":     "first-line-of-a-key\r\nsecond-line-of-a-key\r\n",
		"state/api-keys/codex": "sk-stored-key",
		"server/settings.json": `{"jev":{"apiKey":"a-features-key", "model":"a-models-name"}}`,
		".codex/auth.json":     `{"tokens":{"refresh_token":"a-refresh-token"}}`,
	} {
		path := filepath.Join(root, name)
		expect.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
	launch := &pb.Launch{Env: []string{"BELLTEAM_ROOT=" + root, "BELLTEAM_HOME=" + root, "GH_TOKEN=a-variables-value", "EDITOR=an-editors-name"}}
	for value, want := range map[string]string{
		`pa"ss<word`:           Mask,
		"second-line-of-a-key": Mask,
		"sk-stored-key":        Mask,
		"a-features-key":       Mask,
		"a-refresh-token":      Mask,
		"a-variables-value":    Mask,
		"a-models-name":        "a-models-name",
		"an-editors-name":      "an-editors-name",
	} {
		command := CommandStep("1", "echo "+value)
		command.Output = value[:2] + "\x1b[31m" + value[2:]
		steps := reported(launch,
			command,
			ToolStep("2", "", "fetch", json.RawMessage(fmt.Sprintf("%q", value))),
			EditStep("3", "/", FileChange{To: value, Hunks: Hunks("", value+"\n")}),
			&pb.Step{Id: "4", Plan: []*pb.PlanEntry{PlanEntry(value, "pending")}},
		).GetSteps()
		expect.Equal(t, "the title", steps[0].GetTitle(), "echo "+want)
		expect.Equal(t, "the output", steps[0].GetOutput(), want)
		expect.Equal(t, "the input", steps[1].GetInput(), `"`+want+`"`)
		expect.Equal(t, "the path", steps[2].GetPaths()[0], want)
		expect.Equal(t, "the diff", steps[2].GetDiff(), "--- /dev/null\n+++ "+want+"\n@@ -0,0 +1 @@\n+"+want+"\n")
		expect.Equal(t, "the plan", steps[3].GetPlan()[0].GetText(), want)
	}
}

func TestACutLeavesWholeCharactersAndNoPartOfASecret(t *testing.T) {
	const secret = "QQQQQQQQQQQQ"
	hidden := secretsOf(&pb.Launch{Env: []string{"A_KEY=" + secret}})
	rapid.Check(t, func(t *rapid.T) {
		whole := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{secret, "a", "猫", "\n", "some words"})).Draw(t, "parts"), "")
		limit := rapid.IntRange(4, 60).Draw(t, "limit")
		step := &pb.Step{Input: whole, Output: whole, Diff: whole}
		room{input: limit, output: limit, diff: limit}.fit(step, hidden.masker())

		note := fmt.Sprintf("\n[… %d bytes left out …]\n", step.GetOutputOmitted())
		for _, kept := range []string{step.GetInput(), step.GetDiff(), strings.Replace(step.GetOutput(), note, "", 1)} {
			if len(kept) > limit || !utf8.ValidString(kept) || strings.Contains(kept, "Q") {
				t.Fatalf("%q is kept", kept)
			}
		}
		if got, want := len(step.GetDiff())+int(step.GetDiffOmitted()), len(strings.ReplaceAll(whole, secret, Mask)); got != want {
			t.Fatalf("%d bytes of %d are accounted for", got, want)
		}
	})
}

func TestAHugeTurnKeepsItsFirstStepsAndCountsTheRest(t *testing.T) {
	var steps []*pb.Step
	for i := range maxSteps + 5 {
		steps = append(steps, &pb.Step{Id: fmt.Sprint(i), Status: pb.StepStatus_STEP_STATUS_DONE, Diff: strings.Repeat("+a line\n", 1000)})
	}
	changed := reported(nil, steps...)
	expect.Equal(t, "the steps that are kept", len(changed.GetSteps()), maxSteps)
	expect.Equal(t, "those that are counted", changed.GetOmitted(), 5)
	expect.Equal(t, "the first diff's size", len(changed.GetSteps()[0].GetDiff()), 8000)
	expect.Equal(t, "the last diff's size", len(changed.GetSteps()[maxSteps-1].GetDiff()), leastRoom.diff)
}

func TestABinaryFilesEditIsNamedAndNotShown(t *testing.T) {
	step := EditStep("1", "/project", FileChange{To: "/project/logo.png", Hunks: Hunks("", "PNG\x00\x01")})
	expect.Equal(t, "the diff", step.GetDiff(), "--- /dev/null\n+++ logo.png\nBinary files /dev/null and logo.png differ\n")
}
