// Package jevtest is a stand-in for Jev. It checks each request as TypeSafe's service is documented
// to, and leaves the judgement to the test.
package jevtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"unicode/utf8"
)

// Key is the one API key that it accepts.
const Key = "ts-stand-in-key"

// maxTokens is for the state and the longest question. Here a character counts as a token.
const maxTokens = 32_000

type object = map[string]any

// Request is one that has passed the checks.
type Request struct {
	Model     string
	State     json.RawMessage
	Questions map[string]struct {
		Type         string
		Instructions any
		Criteria     map[string]any
	}
}

// Reply answers a request.
type Reply func(http.ResponseWriter, Request)

// Jev is an http.Handler. The zero value finds that nothing needs an answer.
type Jev struct {
	mu       sync.Mutex
	reply    Reply
	requests []Request
}

// Set makes reply answer from now on.
func (j *Jev) Set(reply Reply) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.reply = reply
}

// Requests gives those so far.
func (j *Jev) Requests() []Request {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.requests)
}

// Judge gives every yes-or-no question this probability, and every choice this option.
func Judge(probability float64, choice string) Reply {
	return func(w http.ResponseWriter, r Request) {
		answers := object{}
		for name, question := range r.Questions {
			if answers[name] = (object{"type": "noul", "noul": probability}); question.Type == "choice" {
				answers[name] = object{"type": "choice", "choice": choice, "confidence": 0.8, "probabilities": object{choice: 0.9}}
			}
		}
		write(w, http.StatusOK, object{"model": "jev-1.13.0", "usage": object{"input_tokens": 120, "output_tokens": 20}, "answers": answers})
	}
}

// Raw answers with this status and body.
func Raw(status int, body string) Reply {
	return func(w http.ResponseWriter, _ Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

func (j *Jev) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request Request
	if status, detail := read(r, &request); status != http.StatusOK {
		write(w, status, object{"detail": detail})
		return
	}
	j.mu.Lock()
	reply := j.reply
	j.requests = append(j.requests, request)
	j.mu.Unlock()
	if reply == nil {
		reply = Judge(0, firstOption(request))
	}
	reply(w, request)
}

func firstOption(r Request) string {
	for _, question := range r.Questions {
		for option := range question.Criteria {
			if question.Type == "choice" {
				return option
			}
		}
	}
	return ""
}

func read(r *http.Request, request *Request) (status int, detail any) {
	switch authorization := r.Header.Get("Authorization"); {
	case r.Method != http.MethodPost || r.URL.Path != "/v1/systemone":
		return http.StatusNotFound, "Not Found"
	case authorization == "":
		return http.StatusForbidden, "Not authenticated"
	case authorization != "Bearer "+Key:
		return http.StatusUnauthorized, "Invalid API key"
	case json.NewDecoder(r.Body).Decode(request) != nil || len(request.State) == 0 || len(request.Questions) == 0:
		return http.StatusUnprocessableEntity, []object{{"msg": "state and questions are required"}}
	case request.Model != "jev-latest":
		return http.StatusBadRequest, "Unknown model"
	}
	for _, question := range request.Questions {
		encoded, _ := json.Marshal(question) // It was decoded a moment ago.
		switch options := len(question.Criteria); {
		case question.Instructions == nil, question.Type != "noul" && (question.Type != "choice" || options < 2 || options > 255):
			return http.StatusUnprocessableEntity, []object{{"msg": "invalid question"}}
		case utf8.RuneCount(request.State)+utf8.RuneCount(encoded) > maxTokens:
			return http.StatusBadRequest, object{"error_type": "max_tokens_exceeded"}
		}
	}
	return http.StatusOK, nil
}

func write(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
