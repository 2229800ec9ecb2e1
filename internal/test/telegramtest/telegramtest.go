// Package telegramtest stands in for Telegram's Bot API, with one bot, and plays the people who write to it.
//
// Its limits, the meaning of an offset and its refusals follow the Bot API's documentation and the source of its
// server, tdlib/telegram-bot-api. It knows only the methods that BellTeam calls.
package telegramtest

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"bellteam/internal/wait"
)

// The bot.
const (
	Host     = "api.telegram.org"
	Token    = "4200000001:stand-in_token_stand-in_token_stand"
	Username = "bell_test_bot"
	botID    = 4200000001
)

// Object is a JSON object of the Bot API.
type Object = map[string]any

// API is the stand-in. Make one with New.
type API struct {
	changed wait.Broadcast

	mu       sync.Mutex // Guards the rest.
	token    string
	updates  []Object // Those not yet confirmed.
	updateID int64
	// polls counts the requests for updates that have waited, and waiting those that do now. Only the newest may go on.
	polls, waiting int
	messages       []*Message
	files          map[string][]byte
	// taps has the answer to each tap, which is nil until there is one.
	taps     map[string]*string
	accounts map[int64]*Account
	troubles map[string][]Trouble
	calls    map[string]int
	// floodUntil is when the last 429 ends, and hasty counts the calls that did not wait for that.
	floodUntil time.Time
	hasty      int
}

func New() *API {
	return &API{
		token:    Token,
		updateID: 700_000_000,
		files:    map[string][]byte{},
		taps:     map[string]*string{},
		accounts: map[int64]*Account{},
		troubles: map[string][]Trouble{},
		calls:    map[string]int{},
	}
}

// A Trouble is a failure in place of one call's answer.
type Trouble struct {
	Status      int
	Description string
	// RetryAfter is in seconds.
	RetryAfter int
	// Page makes it a proxy's page of HTML, which repeats the address.
	Page bool
}

// Flood is the answer to a bot that sends too fast.
var Flood = Trouble{Status: http.StatusTooManyRequests, Description: "Too Many Requests: retry after 1", RetryAfter: 1}

func badRequest(why string) *Trouble {
	return &Trouble{Status: http.StatusBadRequest, Description: "Bad Request: " + why}
}

// Fail has the next calls of a method meet these troubles, one each.
func (a *API) Fail(method string, troubles ...Trouble) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.troubles[method] = append(a.troubles[method], troubles...)
}

// Revoke ends the bot's token, as BotFather does, and gives the new one.
func (a *API) Revoke() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer a.changed.Wake()
	a.token += "x"
	return a.token
}

// Calls counts the calls of a method.
func (a *API) Calls(method string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.calls[method]
}

// Hasty counts the messages that were sent before a 429's time had passed.
func (a *API) Hasty() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.hasty
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, isFile := strings.CutPrefix(r.URL.Path, "/file")
	token, method, _ := strings.Cut(strings.TrimPrefix(path, "/bot"), "/")
	_ = r.ParseMultipartForm(64 << 20) // Parameters may also come in the address.
	result, trouble := a.serve(r, token, method, isFile)
	if content, ok := result.([]byte); ok && trouble == nil {
		_, _ = w.Write(content)
		return
	}
	answer := Object{"ok": true, "result": result}
	if trouble != nil {
		w.WriteHeader(trouble.Status)
		if trouble.Page {
			_, _ = w.Write([]byte("<html>" + r.URL.Path + " cannot be fetched.</html>"))
			return
		}
		answer = Object{"ok": false, "error_code": trouble.Status, "description": trouble.Description}
		if trouble.RetryAfter > 0 {
			answer["parameters"] = Object{"retry_after": trouble.RetryAfter}
		}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

var (
	unauthorized = &Trouble{Status: http.StatusUnauthorized, Description: "Unauthorized"}
	notFound     = &Trouble{Status: http.StatusNotFound, Description: "Not Found"}
)

func (a *API) serve(r *http.Request, token, method string, isFile bool) (any, *Trouble) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.calls[method]++
	if method == "sendMessage" && time.Now().Before(a.floodUntil) {
		a.hasty++
		return nil, &Flood
	}
	if coming := a.troubles[method]; len(coming) > 0 {
		a.troubles[method] = coming[1:]
		a.floodUntil = time.Now().Add(time.Duration(coming[0].RetryAfter) * time.Second)
		return nil, &coming[0]
	}
	switch content, isKept := a.files[strings.TrimPrefix(method, "documents/")]; {
	case token != a.token:
		return nil, unauthorized
	case isFile && isKept:
		return content, nil
	case isFile, methods[method] == nil:
		return nil, notFound
	}
	return methods[method](a, r)
}
