package direct

import (
	"regexp"
	"strings"
	"sync"

	"bellteam/internal/text"
)

const maxTranscriptBytes = 64 << 10

var (
	// styling finds colours, and the codes that wrap a link for a terminal.
	styling         = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\a\x1b]*(\a|\x1b\\)`)
	link            = regexp.MustCompile(`https://[^\s"<>]*[^\s"<>.,)]`)
	userCode        = regexp.MustCompile(`\b[A-Z0-9]{4,}-[A-Z0-9]{4,}\b`)
	endsLikeAPrompt = text.Pattern(`[>:?] $`)
)

// A transcript keeps the start of what a login prints on one stream.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data[:min(len(data), maxTranscriptBytes-len(t.text))]...)
	return len(data), nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

func plain(printed string) string {
	return strings.ToValidUTF8(styling.ReplaceAllString(printed, ""), "")
}

// wholeLines leaves out a line that is still being printed, so that half an address is never shown.
func wholeLines(printed string) string { return printed[:strings.LastIndexByte(printed, '\n')+1] }

// findLink gives the page that a login sends the owner to, and the code to enter there.
func findLink(printed string) (url, code string) {
	printed = plain(printed)
	if url = link.FindString(printed); url == "" {
		return "", ""
	}
	return url, userCode.FindString(link.ReplaceAllString(printed, ""))
}

func endsInPrompt(printed string) bool { return endsLikeAPrompt(plain(printed)) }

func lastLine(printed string) string {
	printed = strings.TrimSpace(plain(printed))
	return strings.TrimSpace(printed[strings.LastIndexByte(printed, '\n')+1:])
}
