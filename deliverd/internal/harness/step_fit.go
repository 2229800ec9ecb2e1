package harness

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"bellteam/internal/content/text"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// maxTitle is in characters, and also bounds an id, a path and an entry of a plan.
	maxTitle = 300
	// maxListed is how many paths or entries a step keeps.
	maxListed = 100
)

// A room is how many bytes a step's detail may take.
type room struct{ input, output, diff int }

var (
	usualRoom = room{input: 16 << 10, output: 32 << 10, diff: 128 << 10}
	leastRoom = room{input: 2 << 10, output: 2 << 10, diff: 2 << 10}
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// fit masks a step's texts and then cuts them. The other order could leave half of a secret.
func (r room) fit(step *pb.Step, mask func(string) string) {
	short := func(words string) string { return text.Cut(mask(words), maxTitle) }
	step.Id, step.ParentId = text.Cut(step.GetId(), maxTitle), text.Cut(step.GetParentId(), maxTitle)
	step.Title = text.Cut(text.OneLine(mask(step.GetTitle())), maxTitle)
	step.Paths = step.GetPaths()[:min(len(step.GetPaths()), maxListed)]
	for i, path := range step.GetPaths() {
		step.Paths[i] = short(path)
	}
	step.Plan = step.GetPlan()[:min(len(step.GetPlan()), maxListed)]
	for _, entry := range step.GetPlan() {
		entry.Text = short(entry.GetText())
	}

	if step.Input = mask(step.GetInput()); step.GetInput() == step.GetTitle() {
		step.Input = ""
	}
	step.Input, step.InputOmitted = beginningOf(step.GetInput(), r.input)
	step.Diff, step.DiffOmitted = beginningOf(mask(step.GetDiff()), r.diff)
	// A colour's code can stand in the middle of a secret, as it does after grep.
	if output := text.Unstyled(step.GetOutput()); isBinary(output) {
		step.Output, step.OutputOmitted = "", int64(len(step.GetOutput()))
	} else {
		step.Output, step.OutputOmitted = bothEndsOf(lineEnds.Replace(mask(output)), r.output)
	}
}

// isBinary is true where a tenth of the characters are not text. A few, such as those of `git ls-files -z`, do no harm.
func isBinary(content string) bool {
	var all, odd int
	for _, char := range content {
		all++
		if char == utf8.RuneError || unicode.IsControl(char) && !unicode.IsSpace(char) {
			odd++
		}
	}
	return odd >= 16 && odd*10 > all
}

// beginningOf keeps at most limit bytes, and ends with a whole line where one ends near there.
func beginningOf(whole string, limit int) (kept string, omitted int64) {
	if len(whole) <= limit {
		return whole, 0
	}
	kept = strings.ToValidUTF8(whole[:limit], "")
	if end := strings.LastIndexByte(kept, '\n'); end > limit/2 {
		kept = kept[:end+1]
	}
	return kept, int64(len(whole) - len(kept))
}

// bothEndsOf keeps the end too, where a command says how it went.
func bothEndsOf(whole string, limit int) (kept string, omitted int64) {
	if len(whole) <= limit {
		return whole, 0
	}
	head, _ := beginningOf(whole, limit/2)
	tail := strings.ToValidUTF8(whole[len(whole)-limit/2:], "")
	if end := strings.IndexByte(tail, '\n'); end < limit/4 {
		tail = tail[end+1:]
	}
	omitted = int64(len(whole) - len(head) - len(tail))
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", strings.TrimSuffix(head, "\n"), omitted, tail), omitted
}
