package seat

import (
	"strings"
	"sync"
	"unicode"

	"bellteam/internal/content/text"
	pb "bellteam/proto/bellteam/v1"
)

const (
	screenLines = 25
	screenWidth = 160
	// screenBytes is more than a screen can show of any text.
	screenBytes = 8 * screenLines * screenWidth
)

// A screen is the tail of what the CLI was sent, said and ran. Text is laid out only when it is read.
type screen struct {
	mu   sync.Mutex
	text []byte
}

func (s *screen) show(event *pb.SeatEvent) {
	switch e := event.GetEvent().(type) {
	case *pb.SeatEvent_TextDelta:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.writeLocked(e.TextDelta)
	case *pb.SeatEvent_TurnStarted, *pb.SeatEvent_InterimWords:
		s.print("")
	case *pb.SeatEvent_PermissionAsked:
		s.print("? Waiting for permission: " + e.PermissionAsked.GetProposal().GetTitle())
	case *pb.SeatEvent_TurnEnded:
		if failure := e.TurnEnded.GetFailure(); failure != nil {
			s.print("! " + failure.GetMessage())
		}
	case *pb.SeatEvent_Exited:
		s.print("! " + e.Exited.GetReason().GetMessage())
	}
}

// print puts text on lines of its own.
func (s *screen) print(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endLineLocked()
	s.writeLocked(text)
	s.endLineLocked()
}

func (s *screen) endLineLocked() {
	if len(s.text) > 0 && s.text[len(s.text)-1] != '\n' {
		s.text = append(s.text, '\n')
	}
}

func (s *screen) writeLocked(text string) {
	s.text = append(s.text, text[max(0, len(text)-screenBytes):]...)
	if len(s.text) > 2*screenBytes {
		s.text = append(s.text[:0], s.text[len(s.text)-screenBytes:]...)
	}
}

func (s *screen) String() string {
	s.mu.Lock()
	text := string(s.text)
	s.mu.Unlock()
	var lines []string
	for line := range strings.SplitSeq(strings.TrimRight(plain(text), "\n"), "\n") {
		runes := []rune(strings.TrimRight(line, " "))
		for ; len(runes) > screenWidth; runes = runes[screenWidth:] {
			lines = append(lines, string(runes[:screenWidth]))
		}
		lines = append(lines, string(runes))
	}
	return strings.Join(lines[max(0, len(lines)-screenLines):], "\n")
}

// plain drops styling, and control characters but for line ends and tabs.
func plain(printed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text.Unstyled(printed))
}
