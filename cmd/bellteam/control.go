package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"bellteam/cmd/bellteam/internal/api"
	pb "bellteam/proto/bellteam/v1"
)

type stopCommand struct {
	serverFlags
	chatArgument
}

// Validate is for those who expect this command to stop the server.
func (c *stopCommand) Validate() error {
	if c.Chat == "" {
		return errors.New("name the bot or the room whose turn is to end. To stop the server, " + howToStopTheServer)
	}
	return nil
}

func (c *stopCommand) Run(ctx context.Context, s *session) error {
	in, err := c.find(ctx, s)
	if err != nil {
		return err
	}
	paths := []string{in.path("stop")}
	if in.isRoom() {
		if paths, err = stopsInRoom(ctx, s, in.GetId()); err != nil {
			return err
		}
	}
	stopped := false
	for _, path := range paths {
		result := new(pb.StopBotResponse)
		if err := s.Call(ctx, http.MethodPost, path, nil, result); err != nil {
			return err
		}
		stopped = stopped || result.GetStopped()
	}
	if s.json {
		return printJSON(&pb.StopBotResponse{Stopped: stopped})
	}
	if !stopped {
		remark("Nothing was under way.")
	}
	return nil
}

// stopsInRoom gives the requests that stop those who are at work on a room's posts.
func stopsInRoom(ctx context.Context, s *session, id string) (paths []string, err error) {
	listed := new(pb.ListRoomsResponse)
	err = s.get(ctx, "/api/rooms?avatar=omit", listed)
	for _, room := range listed.GetRooms() {
		if room.GetRoom().GetId() == id {
			for _, bot := range room.GetWorkingIds() {
				paths = append(paths, api.Path("bots", bot, "stop")+"?roomId="+url.QueryEscape(id))
			}
		}
	}
	return paths, err
}

type contextCommand struct {
	serverFlags
	botArgument
}

func (c *contextCommand) Run(ctx context.Context, s *session) error {
	return printContext(ctx, s, c, http.MethodGet, "/context")
}

type compactCommand contextCommand

func (c *compactCommand) Run(ctx context.Context, s *session) error {
	return printContext(ctx, s, c, http.MethodPost, "/compact")
}

func printContext(ctx context.Context, s *session, bot target, method, path string) error {
	found := new(pb.Context)
	if err := s.callOn(ctx, bot, method, path, nil, found); err != nil {
		return err
	}
	line := fmt.Sprintf("%d tokens", found.GetTokens())
	if found.GetLimit() > 0 {
		line += fmt.Sprintf(" of %d (%d%%)", found.GetLimit(), 100*found.GetTokens()/found.GetLimit())
	}
	if found.GetFallback() != nil {
		line += ", on the fallback " + engineNames([]*pb.Engine{found.GetFallback()})[0]
	}
	if found.GetCompacting() {
		line += ", with a compaction to come"
	}
	return s.print(line + "\n")
}

type fallbackCommand struct {
	serverFlags
	botArgument

	Engine []string `arg:"" optional:"" help:"The new list, in order, each as CLI or CLI:MODEL."`
	Clear  bool     `help:"Leave it with none."`
}

func (c *fallbackCommand) Run(ctx context.Context, s *session) error {
	if c.Clear && len(c.Engine) > 0 {
		return errors.New("give either a list or --clear")
	}
	var changes api.Object
	if c.Clear || len(c.Engine) > 0 {
		engines := []api.Object{}
		for _, engine := range c.Engine {
			cli, model, _ := strings.Cut(engine, ":")
			engines = append(engines, api.Object{"harness": cli, "model": model})
		}
		changes = api.Object{"fallbacks": engines}
	}
	bot, err := readOrChange(ctx, s, c, changes)
	if err != nil {
		return err
	}
	var lines table
	for _, name := range engineNames(bot.GetFallbacks()) {
		lines.add(name)
	}
	return s.print(&lines)
}

func engineNames(engines []*pb.Engine) (names []string) {
	for _, engine := range engines {
		names = append(names, strings.TrimSuffix(engine.GetHarness()+":"+engine.GetModel(), ":"))
	}
	return names
}

// readOrChange gives a bot as it is after the changes, if there are any.
func readOrChange(ctx context.Context, s *session, bot target, changes api.Object) (*pb.Bot, error) {
	found := new(pb.GetBotResponse)
	var err error
	if len(changes) == 0 {
		err = s.callOn(ctx, bot, http.MethodGet, "?avatar=omit", nil, found)
	} else {
		err = s.callOn(ctx, bot, http.MethodPatch, "", changes, found)
	}
	return found.GetBot(), err
}
