package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

type webhookCommand struct {
	serverFlags

	List   webhookListCommand        `cmd:"" default:"withargs" help:"List the webhooks of a bot or a room."`
	Show   webhookShowCommand        `cmd:"" help:"Show a webhook, with its secret URL."`
	Add    webhookAddCommand         `cmd:"" aliases:"create" help:"Add a webhook. Prints its URL, and on a second line any signing secret."`
	Edit   webhookEditCommand        `cmd:"" help:"Change what is given, and keep the rest."`
	On     entryAction[chatArgument] `cmd:"" call:"PATCH /hooks/{}" body:"{\"enabled\":true}" help:"Switch a webhook on."`
	Off    entryAction[chatArgument] `cmd:"" call:"PATCH /hooks/{}" body:"{\"enabled\":false}" help:"Switch it off, and cancel the events that wait."`
	Test   webhookTestCommand        `cmd:"" help:"Send a test event. It costs a turn."`
	Events webhookEventsCommand      `cmd:"" help:"List the recent events, with what came of each."`
	Renew  webhookRenewCommand       `cmd:"" help:"Replace the URL and the signing secret, and print the new ones."`
	Remove entryAction[chatArgument] `cmd:"" aliases:"delete" call:"DELETE /hooks/{}" help:"Delete a webhook."`
}

type webhookListCommand struct{ chatArgument }

func (c *webhookListCommand) Run(ctx context.Context, s *session) error {
	listed := new(pb.ListHooksResponse)
	if err := s.callOn(ctx, c, http.MethodGet, "/hooks", nil, listed); err != nil {
		return err
	}
	hooks := table{{"NAME", "ON", "SIGNED", "WAITING", "PROMPT"}}
	for _, hook := range listed.GetHooks() {
		set := hook.GetSettings()
		hooks.add(set.GetName(), yesOrNo(set.GetEnabled()), yesOrNo(set.GetSigned()), hook.GetWaiting(), brief(set.GetPrompt()))
	}
	return s.print(&hooks)
}

type webhookShowCommand struct{ entryArguments[chatArgument] }

func (c *webhookShowCommand) Run(ctx context.Context, s *session) error {
	found, err := c.find(ctx, s, "/hooks")
	if err != nil {
		return err
	}
	hook := new(pb.Hook)
	if err := s.Decode(found.listed, hook); err != nil {
		return err
	}
	nameOf, err := s.botNames(ctx)
	if err != nil {
		return err
	}
	set, answerers := hook.GetSettings(), []string{}
	for _, id := range set.GetTargets() {
		answerers = append(answerers, nameOf(id))
	}
	s.answer = found.listed
	return s.print(facts(
		"Name", set.GetName(),
		"On", yesOrNo(set.GetEnabled()),
		"URL", hook.GetUrl(),
		"Signing secret", set.GetSigningSecret(),
		"Filter", strings.Join(set.GetFilter(), "\n"),
		"Window", fmt.Sprintf("%ds", set.GetWindowSeconds()),
		"Turns per hour", fmt.Sprint(set.GetTurnsPerHour()),
		"To", strings.Join(answerers, ", "),
		"Prompt", set.GetPrompt(),
	))
}

// webhookFlags are also the request's body, which leaves out those that are not given.
type webhookFlags struct {
	Prompt       *prose   `json:"prompt,omitempty" placeholder:"TEXT" help:"What to do with an event. - reads standard input."`
	Signed       *bool    `json:"signed,omitempty" negatable:"" help:"Take only events that are signed as GitHub signs them."`
	Filter       []string `json:"filter,omitzero" sep:"none" placeholder:"CONDITION" help:"Such as 'action = opened'. May be repeated. An empty one removes all."`
	Window       *seconds `json:"windowSeconds,omitempty" placeholder:"30s" help:"How long an event waits for others, which share its turn."`
	TurnsPerHour *int32   `json:"turnsPerHour,omitempty" placeholder:"12" help:"Events beyond it wait."`
	To           []string `json:"targets,omitzero" sep:"none" placeholder:"BOT" help:"In a room: a member who is to answer. May be repeated."`
}

// AfterApply turns an empty word into an empty list.
func (f *webhookFlags) AfterApply() error {
	isEmpty := func(word string) bool { return word == "" }
	f.Filter, f.To = slices.DeleteFunc(f.Filter, isEmpty), slices.DeleteFunc(f.To, isEmpty)
	return nil
}

type webhookAddCommand struct {
	On   chatArgument `json:"-" embed:""`
	Name string       `json:"name" arg:"" help:"What the webhook is called."`
	webhookFlags
}

func (c *webhookAddCommand) Run(ctx context.Context, s *session) error {
	created := new(pb.CreateHookResponse)
	if err := s.callOn(ctx, c.On, http.MethodPost, "/hooks", c, created); err != nil {
		return err
	}
	return printSecrets(s, created.GetHook())
}

func printSecrets(s *session, hook *pb.Hook) error {
	if hook.GetLocalOnly() {
		remark("Only the server's own machine reaches this URL. See --guest-listen and --guest-url of `bellteam up`.")
	}
	return s.print(strings.TrimSpace(hook.GetUrl()+"\n"+hook.GetSettings().GetSigningSecret()) + "\n")
}

type webhookEditCommand struct {
	Hook   entryArguments[chatArgument] `json:"-" embed:""`
	Rename *string                      `json:"name,omitempty" name:"name" placeholder:"TEXT" help:"A new name."`
	webhookFlags
}

func (c *webhookEditCommand) Run(ctx context.Context, s *session) error {
	if reflect.ValueOf(c.webhookFlags).IsZero() && c.Rename == nil {
		return errNothingToChange
	}
	updated := new(pb.UpdateHookResponse)
	if err := c.Hook.call(ctx, s, http.MethodPatch, "/hooks/{}", c, updated); err != nil {
		return err
	}
	if c.Signed != nil && *c.Signed {
		return printSecrets(s, updated.GetHook())
	}
	return s.print("")
}

type webhookRenewCommand struct{ entryArguments[chatArgument] }

func (c *webhookRenewCommand) Run(ctx context.Context, s *session) error {
	renewed := new(pb.ReplaceHookSecretResponse)
	if err := c.call(ctx, s, http.MethodPost, "/hooks/{}/secret", nil, renewed); err != nil {
		return err
	}
	return printSecrets(s, renewed.GetHook())
}

type webhookTestCommand struct {
	entryArguments[chatArgument]

	Body prose `arg:"" optional:"" help:"The event's text (default: a short sample). - reads standard input."`
}

func (c *webhookTestCommand) Run(ctx context.Context, s *session) error {
	if err := c.call(ctx, s, http.MethodPost, "/hooks/{}/test", api.Object{"body": c.Body}, nil); err != nil {
		return err
	}
	return s.print("")
}

type webhookEventsCommand struct{ entryArguments[chatArgument] }

func (c *webhookEventsCommand) Run(ctx context.Context, s *session) error {
	listed := new(pb.ListHookEventsResponse)
	if err := c.call(ctx, s, http.MethodGet, "/hooks/{}/events", nil, listed); err != nil {
		return err
	}
	events := table{{"AT", "STATUS", "TYPE", "NOTE"}}
	for _, event := range listed.GetEvents() {
		events.add(when(event.GetAt()), wire.Name(event.GetStatus()), event.GetType(), brief(cmp.Or(event.GetReasonMessage(), event.GetExcerpt())))
	}
	return s.print(&events)
}
