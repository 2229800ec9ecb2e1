package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"google.golang.org/protobuf/proto"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/credential"
	"bellteam/internal/store/layout"
	"bellteam/internal/supervisor"
	pb "bellteam/proto/bellteam/v1"
)

// serverFlags are embedded in each command that speaks to the HTTP API, and so works from another machine too.
// The Run methods of that command and of those below it can then ask for a *session.
type serverFlags struct {
	URL       siteURL `name:"url" env:"BELLTEAM_URL" placeholder:"URL" help:"A server on another machine (default: the one on --root)."`
	Token     string  `env:"BELLTEAM_TOKEN" placeholder:"TOKEN" help:"An owner's token, for --url. The variable and --token-file keep it out of the list of processes."`
	TokenFile string  `env:"BELLTEAM_TOKEN_FILE" type:"path" placeholder:"FILE" help:"A file that holds the token."`
	JSON      bool    `help:"Print the server's answer as JSON."`
}

// A session is one command's dealings with a server.
type session struct {
	*api.Client
	json bool
	// answer is the last one, which --json prints.
	answer []byte
}

// isTyped reports whether a flag stands on the command line, and so outweighs the environment.
func isTyped(line *kong.Context, flag string) bool {
	return slices.ContainsFunc(line.Path, func(step *kong.Path) bool { return step.Flag != nil && step.Flag.Name == flag })
}

func (f *serverFlags) isRemote(line *kong.Context) bool {
	return isTyped(line, "url") || f.URL != "" && !isTyped(line, "root")
}

// ProvideSession is called by kong.
func (f *serverFlags) ProvideSession(ctx context.Context, line *kong.Context, global *rootFlag) (*session, error) {
	if !f.isRemote(line) {
		if isTyped(line, "token") || isTyped(line, "token-file") {
			return nil, errors.New("a token is for a server on another machine: name that with --url")
		}
		root, err := global.root()
		if err != nil {
			return nil, err
		}
		client, err := localClient(ctx, root)
		return &session{Client: client, json: f.JSON}, err
	}
	token := f.Token
	if isTyped(line, "token-file") || f.TokenFile != "" && token == "" {
		var err error
		if token, err = readTextFile(f.TokenFile); err != nil {
			return nil, err
		}
	}
	if token = strings.TrimSpace(token); strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("that is not a token: `bellteam token create LABEL` on the server prints one, on a line of its own")
	}
	return &session{Client: &api.Client{Address: string(f.URL), Token: func() string { return token }}, json: f.JSON}, nil
}

func localClient(ctx context.Context, root layout.Root) (*api.Client, error) {
	listening, err := ownerListener(ctx, root)
	if err != nil {
		return nil, err
	}
	return &api.Client{
		Address: supervisor.URL(listening),
		Token:   credential.In(root).CommandSecret,
		IsUp:    func() bool { return supervisor.IsUp(root) },
	}, nil
}

// call is Client.Call, and keeps the answer for print.
func (s *session) call(ctx context.Context, method, path string, body any, response proto.Message) (err error) {
	if s.answer, err = s.Do(ctx, method, path, body); err != nil || response == nil {
		return err
	}
	return s.Decode(s.answer, response)
}

func (s *session) get(ctx context.Context, path string, response proto.Message) error {
	return s.call(ctx, http.MethodGet, path, nil, response)
}

// change makes a call of which there is nothing to say but its JSON.
func (s *session) change(ctx context.Context, method, path string, body any) error {
	if err := s.call(ctx, method, path, body, nil); err != nil {
		return err
	}
	return s.print("")
}

// print prints a text or a table, or with --json the last answer.
func (s *session) print(shown any) error {
	if s.json {
		return printEncoded(s.answer)
	}
	_, err := fmt.Print(printable(fmt.Sprint(shown)))
	return err
}

// A chat is a bot or a room.
type chat struct{ *pb.FindChatResponse }

func (c chat) path(parts ...string) string {
	return api.Path(append([]string{c.GetKind(), c.GetId()}, parts...)...)
}

func (c chat) isRoom() bool { return c.GetKind() == "rooms" }

func (c chat) checkTargets(to []string) error {
	if len(to) > 0 && !c.isRoom() {
		return fmt.Errorf("--to chooses who answers in a room, and %s is a bot", c.GetName())
	}
	return nil
}

// A target is the first argument of a command, which names a bot or a room.
type target interface {
	find(context.Context, *session) (chat, error)
}

type botArgument struct {
	Bot string `arg:"" help:"The bot's name or id."`
}

func (a botArgument) find(ctx context.Context, s *session) (chat, error) {
	return s.find(ctx, "bots", a.Bot)
}

type roomArgument struct {
	Room string `arg:"" help:"The room's name or id."`
}

func (a roomArgument) find(ctx context.Context, s *session) (chat, error) {
	return s.find(ctx, "rooms", a.Room)
}

type chatArgument struct {
	Chat string `arg:"" help:"A bot or a room, by name or id. Write room:NAME for a room that has a bot's name."`
}

func (a chatArgument) find(ctx context.Context, s *session) (chat, error) {
	if name, isRoom := strings.CutPrefix(a.Chat, "room:"); isRoom {
		return s.find(ctx, "rooms", name)
	}
	return s.find(ctx, "", a.Chat)
}

// find asks by a query, since a name may hold a slash, which no path can.
func (s *session) find(ctx context.Context, kind, name string) (chat, error) {
	found := chat{new(pb.FindChatResponse)}
	query := url.Values{"name": {name}, "kind": {kind}}
	return found, s.Call(ctx, http.MethodGet, "/api/find?"+query.Encode(), nil, found.FindChatResponse)
}

// callOn is call, for a path below a bot's or a room's. That begins with a slash or a question mark, or is empty.
func (s *session) callOn(ctx context.Context, on target, method, path string, body any, response proto.Message) error {
	found, err := on.find(ctx, s)
	if err != nil {
		return err
	}
	return s.call(ctx, method, found.path()+path, body, response)
}

// changeOn is change, for such a path.
func (s *session) changeOn(ctx context.Context, on target, method, path string, body any) error {
	if err := s.callOn(ctx, on, method, path, body, nil); err != nil {
		return err
	}
	return s.print("")
}

// botNames gives a function that turns a bot's id into its name.
func (s *session) botNames(ctx context.Context) (func(id string) string, error) {
	listed, names := new(pb.ListBotsResponse), map[string]string{}
	err := s.Call(ctx, http.MethodGet, "/api/bots?avatar=omit", nil, listed)
	for _, bot := range listed.GetBots() {
		names[bot.GetId()] = bot.GetDisplayName()
	}
	return func(id string) string { return cmp.Or(names[id], id) }, err
}
