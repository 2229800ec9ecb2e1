package direct

import (
	"strings"
	"testing"
)

// The CLIs' real logins are run in internal/test/systest. These are the ways in which their words can be dressed.
var loginOutputs = []struct{ printed, url, code string }{
	{"Visit:\nhttps://example.com/authorize?state=ABCD-EFGH&x=1\nCode here > ", "https://example.com/authorize?state=ABCD-EFGH&x=1", ""},
	{"Open\r\n  \x1b[94mhttps://example.com/device\x1b[0m\r\nEnter\r\n  \x1b[94mABCD-12345\x1b[0m\r\n", "https://example.com/device", "ABCD-12345"},
	{"Your code is WXYZ-1234.\nGo to \x1b]8;;https://example.com/d\ahttps://example.com/d\x1b]8;;\a.\n", "https://example.com/d", "WXYZ-1234"},
	{"Listening on http://localhost:1455 (HTTP-1000)\n", "", ""},
}

func TestALoginCutOffAnywhereNeverShowsHalfAnAddressOrCode(t *testing.T) {
	for _, output := range loginOutputs {
		for end := range len(output.printed) + 1 {
			url, code := findLink(wholeLines(output.printed[:end]))
			isPartial := end < len(output.printed)
			if url != output.url && (url != "" || !isPartial) || code != output.code && (code != "" || !isPartial) {
				t.Errorf("%q gives %q and %q", output.printed[:end], url, code)
			}
		}
	}
}

func TestATranscriptOfAnEndlessLoginStaysSmall(t *testing.T) {
	var kept transcript
	line := []byte(strings.Repeat("x", 999) + "\n")
	for range 100 {
		if n, err := kept.Write(line); n != len(line) || err != nil {
			t.Fatalf("Write gives %d, %v", n, err)
		}
	}
	if got := len(kept.String()); got != maxTranscriptBytes {
		t.Errorf("it holds %d bytes", got)
	}
}
