package scripted

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"time"
)

// This file speaks OpenAI's Responses API, for Codex.

func readResponses(r *Request) error {
	// Codex puts tools and effort on the request or on an input item, depending on the model.
	type settings struct {
		Tools     []offeredTool `json:"tools"`
		Reasoning struct {
			Effort string `json:"effort"`
		} `json:"reasoning"`
	}
	var body struct {
		settings
		Model string `json:"model"`
		Input []struct {
			settings
			Type    string  `json:"type"`
			Role    string  `json:"role"`
			Content content `json:"content"`
			CallID  string  `json:"call_id"`
			Output  content `json:"output"`
		} `json:"input"`
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Effort = body.Model, body.Reasoning.Effort
	r.offer(body.Tools)
	unanswered := 0
	for i, item := range body.Input {
		r.Effort = cmp.Or(item.Reasoning.Effort, r.Effort)
		r.offer(item.Tools)
		if item.Role == "assistant" || strings.HasSuffix(item.Type, "_call") {
			unanswered = i + 1
		}
	}
	for _, item := range body.Input[unanswered:] {
		if item.CallID != "" {
			r.Results = append(r.Results, Result{item.CallID, item.Output.text()})
		}
		r.add(item.Role, item.Content)
		for _, b := range item.Content {
			if b.Task != "" {
				r.Prompts = append(r.Prompts, b.Task)
			}
		}
	}
	return nil
}

func openResponses(w http.ResponseWriter, r *Request) reply {
	s := &responseStream{
		events: openEventStream(w),
		output: []object{},
		response: object{
			"id": newID("resp"), "object": "response", "created_at": time.Now().Unix(),
			"model": r.Model, "status": "in_progress",
		},
	}
	s.events.send("response.created", object{"response": s.response})
	return s
}

type responseStream struct {
	events   eventStream
	response object
	output   []object
}

func (s *responseStream) begin(item object) {
	s.events.send("response.output_item.added", object{"output_index": len(s.output), "item": item})
}

func (s *responseStream) stream(item object, event, text string) {
	for _, word := range words(text) {
		s.events.send(event, object{
			"item_id": item["id"], "output_index": len(s.output), "content_index": 0, "summary_index": 0, "delta": word,
		})
	}
}

func (s *responseStream) end(item, filled object) {
	maps.Copy(item, filled)
	item["status"] = "completed"
	s.events.send("response.output_item.done", object{"output_index": len(s.output), "item": item})
	s.output = append(s.output, item)
}

func (s *responseStream) say(text string, final bool) {
	item := object{"type": "message", "id": newID("msg"), "role": "assistant", "phase": "commentary", "content": []object{}}
	if final {
		item["phase"] = "final_answer"
	}
	s.begin(item)
	s.stream(item, "response.output_text.delta", text)
	s.end(item, object{"content": []object{{"type": "output_text", "text": text, "annotations": []object{}}}})
}

func (s *responseStream) think(text string) {
	item := object{"type": "reasoning", "id": newID("rs"), "summary": []object{}}
	s.begin(item)
	s.stream(item, "response.reasoning_summary_text.delta", text)
	s.end(item, object{"summary": []object{{"type": "summary_text", "text": text}}})
}

func (s *responseStream) call(id string, c toolCall) {
	item := object{"id": newID("fc"), "call_id": id}
	switch c.tool.Type {
	case "tool_search":
		maps.Copy(item, object{"type": "tool_search_call", "execution": "client", "arguments": c.input})
	case "custom":
		maps.Copy(item, object{"type": "custom_tool_call", "name": c.tool.Name, "input": c.input})
	default:
		maps.Copy(item, object{"type": "function_call", "name": c.tool.Name, "arguments": toJSON(c.input)})
	}
	if c.tool.namespace != "" {
		item["namespace"] = c.tool.namespace
	}
	s.begin(item)
	s.end(item, nil)
}

func (s *responseStream) finish() {
	maps.Copy(s.response, object{"status": "completed", "output": s.output, "usage": object{
		"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}})
	s.events.send("response.completed", object{"response": s.response})
}
