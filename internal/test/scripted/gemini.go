package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// This file speaks Google's Gemini API, for Gemini CLI.

type geminiContent struct {
	Role  string
	Parts []struct {
		Text             string
		InlineData       *struct{}
		FunctionResponse *struct {
			ID       string
			Response any
		}
	}
}

func (c geminiContent) blocks() (blocks content) {
	for _, part := range c.Parts {
		switch result := part.FunctionResponse; {
		case result != nil:
			var output strings.Builder
			writeStrings(&output, result.Response)
			// The CLI may put the tool's name before the call's id.
			id := result.ID[max(0, strings.LastIndex(result.ID, callPrefix)):]
			blocks = append(blocks, block{Type: "tool_result", ToolUseID: id, Content: content{{Text: output.String()}}})
		case part.InlineData != nil:
			blocks = append(blocks, block{Type: "image"})
		default:
			blocks = append(blocks, block{Text: part.Text})
		}
	}
	return blocks
}

func readGemini(r *Request) error {
	var body struct {
		Contents []geminiContent
		Tools    []struct{ FunctionDeclarations []offeredTool }
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	for _, group := range body.Tools {
		r.offer(group.FunctionDeclarations)
	}
	unanswered := 0
	for i, message := range body.Contents {
		if message.Role == "model" {
			unanswered = i + 1
		}
	}
	for _, message := range body.Contents[unanswered:] {
		r.add(message.Role, message.blocks())
	}
	return nil
}

func openGemini(w http.ResponseWriter, _ *Request) reply { return geminiStream(openEventStream(w)) }

type geminiStream eventStream

func (s geminiStream) send(chunk object) {
	_, _ = fmt.Fprintf(s.w, "data: %s\n\n", toJSON(chunk))
	_ = http.NewResponseController(s.w).Flush()
}

func (s geminiStream) part(part object) {
	s.send(object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}}}})
}

func (s geminiStream) say(text string, _ bool) {
	for _, word := range words(text) {
		s.part(object{"text": word})
	}
}

func (s geminiStream) think(text string) { s.part(object{"text": text, "thought": true}) }

func (s geminiStream) call(id string, c toolCall) {
	s.part(object{"functionCall": object{"id": id, "name": c.tool.Name, "args": c.input}})
}

func (s geminiStream) finish() {
	s.send(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens},
	})
}
