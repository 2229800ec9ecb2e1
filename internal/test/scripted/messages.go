package scripted

import (
	"cmp"
	"encoding/json"
	"net/http"
)

// This file speaks Anthropic's Messages API, for Claude Code.

type outputConfig struct {
	Effort string `json:"effort"`
}

func readMessages(r *Request) error {
	var body struct {
		Model    string        `json:"model"`
		Stream   bool          `json:"stream"`
		Tools    []offeredTool `json:"tools"`
		Output   outputConfig  `json:"output_config"`
		Messages []struct {
			Role    string       `json:"role"`
			Content content      `json:"content"`
			Output  outputConfig `json:"output_config"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Effort, r.unstreamed = body.Model, body.Output.Effort, !body.Stream
	r.offer(body.Tools)
	unanswered := 0
	for i, message := range body.Messages {
		r.Effort = cmp.Or(message.Output.Effort, r.Effort)
		if message.Role == "assistant" {
			unanswered = i + 1
		}
	}
	for _, message := range body.Messages[unanswered:] {
		r.add(message.Role, message.Content)
	}
	return nil
}

func openMessages(w http.ResponseWriter, r *Request) reply {
	message := object{
		"id": newID("msg"), "type": "message", "role": "assistant", "model": r.Model,
		"content": []object{}, "stop_reason": nil,
		"usage": object{"input_tokens": InputTokens, "output_tokens": 0},
	}
	if r.unstreamed {
		return &wholeMessage{w: w, message: message, content: []object{}}
	}
	events := openEventStream(w)
	events.send("message_start", object{"message": message})
	return &messageStream{events: events, stopReason: "end_turn"}
}

type messageStream struct {
	events     eventStream
	blocks     int
	stopReason string
}

func (s *messageStream) block(start object, deltas ...object) {
	s.events.send("content_block_start", object{"index": s.blocks, "content_block": start})
	for _, delta := range deltas {
		s.events.send("content_block_delta", object{"index": s.blocks, "delta": delta})
	}
	s.events.send("content_block_stop", object{"index": s.blocks})
	s.blocks++
}

func (s *messageStream) say(text string, _ bool) {
	var deltas []object
	for _, word := range words(text) {
		deltas = append(deltas, object{"type": "text_delta", "text": word})
	}
	s.block(object{"type": "text", "text": ""}, deltas...)
}

func (s *messageStream) think(text string) {
	s.block(object{"type": "thinking", "thinking": "", "signature": ""},
		object{"type": "thinking_delta", "thinking": text},
		object{"type": "signature_delta", "signature": "c2NyaXB0ZWQ="})
}

func (s *messageStream) call(id string, c toolCall) {
	s.stopReason = "tool_use"
	s.block(object{"type": "tool_use", "id": id, "name": c.tool.Name, "input": object{}},
		object{"type": "input_json_delta", "partial_json": toJSON(c.input)})
}

func (s *messageStream) finish() {
	s.events.send("message_delta", object{
		"delta": object{"stop_reason": s.stopReason, "stop_sequence": nil},
		"usage": object{"output_tokens": OutputTokens},
	})
	s.events.send("message_stop", object{})
}

// A wholeMessage answers without streaming, as Claude Code asks when it checks a model's name. It only speaks.
type wholeMessage struct {
	w       http.ResponseWriter
	message object
	content []object
}

func (m *wholeMessage) say(text string, _ bool) {
	m.content = append(m.content, object{"type": "text", "text": text})
}

func (*wholeMessage) think(string) {}

func (*wholeMessage) call(string, toolCall) {}

func (m *wholeMessage) finish() {
	m.message["content"], m.message["stop_reason"] = m.content, "end_turn"
	m.message["usage"] = object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
	writeJSON(m.w, http.StatusOK, m.message)
}
