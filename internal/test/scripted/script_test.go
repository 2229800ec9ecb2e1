package scripted

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestScriptsParse(t *testing.T) {
	for text, want := range map[string][]step{
		"no directives [[here]]":          nil,
		"first [[say a b]] then [[say ]]": {{verb: say, text: "a b"}, {verb: say}},
		"[[say [[sh nested]] ]]":          {{verb: say, text: "[[sh nested]]"}},
		"[[sleep 0.5]][[hold x]]":         {{verb: sleep, text: "0.5", pause: time.Second / 2}, {verb: hold, text: "x"}},
		"[[error 529 2]]":                 {{verb: fail, text: "529 2", status: 529, times: 2}},
		"[[tool get_self]]":               {{verb: tool, text: "get_self", args: json.RawMessage(`{}`)}},
		`[[tool t {"a":["]]",[1]]} ]]`:    {{verb: tool, text: "t", args: json.RawMessage(`{"a":["]]",[1]]}`)}},
	} {
		if got, err := parseScript(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestMalformedScriptsNameTheirFault(t *testing.T) {
	for text, want := range map[string]string{
		"[[say open":     "closing ]]",
		"[[sleep long]]": "seconds",
		"[[error 200]]":  "HTTP status",
		"[[tool t {]]":   "arguments of t",
		"[[tool {}]]":    "name",
	} {
		if _, err := parseScript(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error about %q", text, err, want)
		}
	}
}

func TestPromptsLoseTheirWrapping(t *testing.T) {
	const context = "<bellteam-context>\n[[say no]]\n</bellteam-context>"
	const message = "<bellteam-message from=\"owner\">\nhi\nthere\n</bellteam-message>"
	for text, want := range map[string][]string{
		"plain":                  {"plain"},
		context:                  nil,
		message:                  {"hi\nthere"},
		context + "\n" + message: {"hi\nthere"},
		message + "\n" + message: {"hi\nthere", "hi\nthere"},
		"<system-reminder>\nThe user sent a new message while you were working:\n" + message: {"hi\nthere"},
		"<system-reminder>\nToday is Friday.":                                                nil,
	} {
		if got := promptsIn("user", text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
