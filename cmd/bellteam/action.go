package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/alecthomas/kong"
	"google.golang.org/protobuf/proto"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/content/naming"
)

// Many commands only make one request and print nothing. Such a command is a row of its parent's table: the tag
// `call` has the method and the path, and `body` any JSON. A {} in the path stands for the entry's id.

// requestOf reads the tags of the command that was typed.
func requestOf(line *kong.Context) (method, path string, body any) {
	tag := line.Selected().Tag
	method, path, _ = strings.Cut(tag.Get("call"), " ")
	if tag.Has("body") {
		body = json.RawMessage(tag.Get("body"))
	}
	return method, path, body
}

// A serverAction's path is whole.
type serverAction struct{ serverFlags }

func (*serverAction) Run(ctx context.Context, line *kong.Context, s *session) error {
	method, path, body := requestOf(line)
	return s.change(ctx, method, path, body)
}

// An action's path is below that of its bot or room.
type action[On target] struct {
	On On `embed:""`
}

func (a *action[On]) Run(ctx context.Context, line *kong.Context, s *session) error {
	method, path, body := requestOf(line)
	return s.changeOn(ctx, a.On, method, path, body)
}

// An entryAction is about one schedule, webhook, rule, server or skill.
type entryAction[On target] struct {
	Entry entryArguments[On] `embed:""`
}

func (a *entryAction[On]) Run(ctx context.Context, line *kong.Context, s *session) error {
	method, path, body := requestOf(line)
	if err := a.Entry.call(ctx, s, method, path, body, nil); err != nil {
		return err
	}
	return s.print("")
}

type entryArguments[On target] struct {
	On   On     `embed:""`
	Name string `arg:"" help:"Its name or id, as the list shows it."`
}

// call is session.call, for a path such as /hooks/{}/events.
func (a entryArguments[On]) call(ctx context.Context, s *session, method, path string, body any, response proto.Message) error {
	list, rest, _ := strings.Cut(path, "/{}")
	found, err := a.find(ctx, s, list)
	if err != nil {
		return err
	}
	return s.call(ctx, method, found.path+rest, body, response)
}

// An entry is one of the things that a bot or a room has a list of.
type entry struct {
	ID, Name, Prefix, Tool, Edits string

	in   chat
	path string
	// listed is its JSON.
	listed []byte
}

// find looks in the list at a path such as /hooks. The server counts some deletions of what is not there as done,
// and a slip of the finger should not pass for one.
func (a entryArguments[On]) find(ctx context.Context, s *session, list string) (entry, error) {
	on, err := a.On.find(ctx, s)
	if err != nil {
		return entry{}, err
	}
	answer, err := s.Do(ctx, http.MethodGet, on.path()+list, nil)
	if err != nil {
		return entry{}, err
	}
	found := naming.Matches(entriesIn(answer), a.Name, func(e entry) []string { return []string{e.ID, e.Name, e.Prefix, e.Tool, e.Edits} })
	if len(found) == 1 {
		found[0].in = on
		found[0].path = on.path() + list + "/" + url.PathEscape(cmp.Or(found[0].ID, found[0].Name))
		return found[0], nil
	}
	if len(found) == 0 {
		return entry{}, fmt.Errorf("%q is not among the %s of %s", a.Name, list[1:], on.GetName())
	}
	var ids []string
	for _, e := range found {
		ids = append(ids, e.ID)
	}
	return entry{}, fmt.Errorf("several %s are called %q: use the id of one: %s", list[1:], a.Name, strings.Join(ids, ", "))
}

// entriesIn reads an answer that holds one list, under whichever key.
func entriesIn(answer []byte) (entries []entry) {
	var lists map[string][]json.RawMessage
	_ = json.Unmarshal(answer, &lists) // It passes over a key that holds no list.
	for _, list := range lists {
		for _, listed := range list {
			if e := (entry{listed: listed}); json.Unmarshal(listed, &e) == nil {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// A restoreAction takes the name of something in the trash, which only its own route finds.
type restoreAction struct {
	Name string `arg:"" help:"Its name, with a bot's position if it has one, or its id."`
}

func (a *restoreAction) Run(ctx context.Context, line *kong.Context, s *session) error {
	return s.change(ctx, http.MethodPost, api.Path(line.Selected().Parent.Name+"s", a.Name, "restore"), nil)
}
