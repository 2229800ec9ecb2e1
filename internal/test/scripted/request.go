package scripted

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// A Request is one call of the model by a CLI.
type Request struct {
	API    string // "messages" (Anthropic), "responses" (OpenAI) or "gemini"
	Header http.Header
	Body   []byte
	Model  string
	Effort string

	// The fields below describe only what follows the model's last output.

	Input   string   // all of its text, as sent
	Prompts []string // its messages, without what the CLI and BellTeam put around them
	Results []Result
	Images  int

	tools      []offeredTool
	unstreamed bool
}

// A Result is what a tool call returned.
type Result struct {
	CallID string
	Output string
}

// Prompt returns the newest message, or "" when the request brings only tool results.
func (r *Request) Prompt() string {
	if len(r.Prompts) == 0 {
		return ""
	}
	return r.Prompts[len(r.Prompts)-1]
}

// Text returns every string that the model was given: instructions, history and tools. Lists keep their order.
func (r *Request) Text() string {
	var body any
	_ = json.Unmarshal(r.Body, &body) // It was decoded once already.
	var text strings.Builder
	writeStrings(&text, body)
	return text.String()
}

// HasCalls reports whether the history has the result of a tool's call. A resumed conversation keeps those, and a recap does not.
func (r *Request) HasCalls() bool { return callResult.Match(r.Body) }

var callResult = regexp.MustCompile(`"type":"(tool_result|(function|custom_tool)_call_output)"|"functionResponse"`)

// Transcript returns what the model reads, in its order and without the tools: the system prompt, then each message.
func (r *Request) Transcript() string {
	var body struct {
		Instructions    string
		System          content
		Messages, Input []struct{ Content content }

		SystemInstruction geminiContent
		Contents          []geminiContent
	}
	_ = json.Unmarshal(r.Body, &body) // As in Text.
	parts := []string{body.Instructions, body.System.text()}
	for _, message := range append(body.Messages, body.Input...) {
		parts = append(parts, message.Content.text())
	}
	for _, message := range append([]geminiContent{body.SystemInstruction}, body.Contents...) {
		if len(message.Parts) > 0 {
			parts = append(parts, message.blocks().text())
		}
	}
	return strings.Join(parts, "\n")
}

func writeStrings(to *strings.Builder, value any) {
	switch value := value.(type) {
	case string:
		to.WriteString(value)
		to.WriteByte('\n')
	case []any:
		for _, element := range value {
			writeStrings(to, element)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			writeStrings(to, value[key])
		}
	}
}

// A block is one part of a message, in either API.
type block struct {
	Type      string  `json:"type"`
	Text      string  `json:"text"`
	ToolUseID string  `json:"tool_use_id"`
	Content   content `json:"content"`
	// Task is what Codex tells a subagent. A real model would have encrypted it.
	Task string `json:"encrypted_content"`
}

// Both APIs write content as a list of blocks or as a bare string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text() string {
	var lines []string
	for _, b := range c {
		if b.Text != "" {
			lines = append(lines, b.Text)
		}
	}
	return strings.Join(lines, "\n")
}

var (
	bellteamContext = regexp.MustCompile(`(?s)<bellteam-context\b.*?</bellteam-context>`)
	bellteamMessage = regexp.MustCompile(`(?s)<bellteam-message\b[^\n]*>\n(.*?)\n?</bellteam-message>`)
	// The line with which the Aiterm driver begins what it types.
	bellteamOpening = regexp.MustCompile(`(?m)^Via BellTeam <<'\w+'\n`)

	// What Claude Code 2.1, Codex 0.177 and Gemini CLI 0.72 add to a conversation in the user's name.
	cliSteer   = regexp.MustCompile(`(?s)The user sent a new message while you were working:\n(.*?)(?:\n\nThis is how|\z)`)
	cliWakeUp  = regexp.MustCompile(`(?s)<task-notification>.*?<summary>(.*?)</summary>`)
	cliHook    = regexp.MustCompile(`(?s)Stop hook (?:feedback|blocking error)[^\n]*?:\s(.*)`)
	cliRemarks = regexp.MustCompile(`^(<(system-reminder|(environment|session)_context|turn_aborted|local-command-|command-name|/?image\b)` +
		`|# AGENTS\.md instructions|\[Request interrupted|\[Image[: ]|Tool loaded\.$)`)
)

// add reads one message that follows the model's last output.
func (r *Request) add(role string, blocks content) {
	for _, b := range blocks {
		switch b.Type {
		case "image", "input_image":
			r.Images++
		case "tool_result":
			r.Results = append(r.Results, Result{b.ToolUseID, b.Content.text()})
		default:
			r.Input += b.Text + "\n"
			r.Prompts = append(r.Prompts, promptsIn(role, b.Text)...)
		}
	}
}

func promptsIn(role, text string) []string {
	text = strings.TrimSpace(bellteamContext.ReplaceAllString(bellteamOpening.ReplaceAllString(text, ""), ""))
	for _, wrapper := range []*regexp.Regexp{cliSteer, cliWakeUp, cliHook} {
		var prompts []string
		for _, inner := range captures(wrapper, text) {
			prompts = append(prompts, unwrap(inner)...)
		}
		if prompts != nil {
			return prompts
		}
	}
	if role != "user" || text == "" || cliRemarks.MatchString(text) {
		return nil
	}
	return unwrap(text)
}

func unwrap(text string) []string {
	if messages := captures(bellteamMessage, text); messages != nil {
		return messages
	}
	return []string{text}
}

func captures(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
