package scripted

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

type verb string

const (
	say   verb = "say"
	think verb = "think"
	sleep verb = "sleep"
	hold  verb = "hold"
	tool  verb = "tool"
	shell verb = "sh"
	fail  verb = "error"
)

// A step is one directive of a script.
type step struct {
	verb verb
	text string // the words, the hold's name, the command, or the end of the tool's name

	pause    time.Duration   // sleep
	args     json.RawMessage // tool
	searched bool            // tool: the CLI has already been asked to load it
	status   int             // error
	times    int             // error: 0 is every time
}

func (s step) callsTool() bool { return s.verb == tool || s.verb == shell }

var (
	directiveOpening = regexp.MustCompile(`\[\[(say|think|sleep|hold|tool|sh|error)\s+`)
	doubleBracket    = regexp.MustCompile(`\[\[|\]\]`)
	toolName         = regexp.MustCompile(`^([\w.:-]+)\s*`)
	errorArguments   = regexp.MustCompile(`^([45]\d\d)(?:\s+(\d+))?$`)

	errUnclosed = errors.New("a directive lacks its closing ]]")
)

// parseScript returns the directives in text and ignores the words between them.
func parseScript(text string) ([]step, error) {
	var steps []step
	for {
		at := directiveOpening.FindStringSubmatchIndex(text)
		if at == nil {
			return steps, nil
		}
		next, rest, err := parseDirective(verb(text[at[2]:at[3]]), text[at[1]:])
		if err != nil {
			return nil, err
		}
		steps, text = append(steps, next), rest
	}
}

func parseDirective(v verb, text string) (step, string, error) {
	if v == tool {
		return parseTool(text)
	}
	argument, rest, err := cutArgument(text)
	if err != nil {
		return step{}, "", err
	}
	s := step{verb: v, text: argument}
	switch v {
	case sleep:
		if s.pause, err = time.ParseDuration(argument + "s"); err != nil {
			return step{}, "", fmt.Errorf("sleep takes seconds, not %q", argument)
		}
	case fail:
		match := errorArguments.FindStringSubmatch(argument)
		if match == nil {
			return step{}, "", fmt.Errorf("error takes an HTTP status and perhaps a count, not %q", argument)
		}
		s.status, _ = strconv.Atoi(match[1])
		s.times, _ = strconv.Atoi(match[2])
	}
	return s, rest, nil
}

// parseTool lets the JSON decoder find the end of the arguments, whose brackets need not pair up.
func parseTool(text string) (step, string, error) {
	head := toolName.FindStringSubmatch(text)
	if head == nil {
		return step{}, "", errors.New("tool takes a name")
	}
	s := step{verb: tool, text: head[1]}
	text = text[len(head[0]):]
	if rest, bare := strings.CutPrefix(text, "]]"); bare {
		s.args = json.RawMessage("{}")
		return s, rest, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&s.args); err != nil {
		return step{}, "", fmt.Errorf("arguments of %s: %w", s.text, err)
	}
	_, rest, err := cutArgument(text[decoder.InputOffset():])
	return s, rest, err
}

// cutArgument splits text at the ]] that closes the open directive. Nested directives stay in the argument.
func cutArgument(text string) (argument, rest string, err error) {
	depth := 1
	for _, at := range doubleBracket.FindAllStringIndex(text, -1) {
		if text[at[0]] == '[' {
			depth++
		} else if depth--; depth == 0 {
			return strings.TrimSpace(text[:at[0]]), text[at[1]:], nil
		}
	}
	return "", "", errUnclosed
}
