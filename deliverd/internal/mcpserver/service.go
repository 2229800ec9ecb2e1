// Package mcpserver keeps the MCP servers that the owner has given each bot, and is their client.
//
// A bot's CLI never talks to one itself. It gets the stored list of tools from mcpd, and its calls come here. So no
// launch waits for a server, the secrets stay out of the CLI, and a bot that has to ask does so on every harness.
package mcpserver

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/accesslog"
	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/notice"
	"bellteam/deliverd/internal/secret"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// testWait is how long a request waits for its test, which then goes on by itself.
	testWait = 10 * time.Second

	// untested is stored with a new definition, and is seen only if deliverd ends during the test.
	untested = "Its test was cut off. Test it again."
)

// Service serves McpServerService.
type Service struct {
	Log        *changelog.Log
	Bots       *bot.Store
	Cards      card.Service
	Secrets    secret.Service
	Runner     runner.Runner
	Dispatcher *delivery.Dispatcher

	mu          sync.Mutex
	connections map[key]*connection
	running     sync.WaitGroup
}

func (s *Service) ListMcpServers(ctx context.Context, request *pb.ListMcpServersRequest) (*pb.ListMcpServersResponse, error) {
	if _, err := s.Bots.Get(ctx, request.GetBotId()); err != nil {
		return nil, err
	}
	connecting := s.connecting(request.GetBotId())
	stored, err := serversOf(ctx, s.Log, request.GetBotId())
	response := new(pb.ListMcpServersResponse)
	for _, one := range stored {
		response.Servers = append(response.Servers, one.view(connecting[one.name]))
	}
	return response, err
}

func (s server) view(connecting bool) *pb.BotMcpServer {
	view := &pb.BotMcpServer{Name: s.name, Definition: withoutValues(s.definition), Tools: s.offer.GetTools()}
	switch {
	case connecting:
		view.Status = pb.McpStatus_MCP_STATUS_CONNECTING
	case s.problem != "":
		view.Status, view.Problem = pb.McpStatus_MCP_STATUS_FAILED, s.problem
	default:
		view.Status = pb.McpStatus_MCP_STATUS_READY
	}
	return view
}

func (s *Service) SetMcpServer(ctx context.Context, request *pb.SetMcpServerRequest) (*pb.SetMcpServerResponse, error) {
	k := key{request.GetBotId(), request.GetName()}
	_, err := s.Bots.Get(ctx, k.botID)
	if err := cmp.Or(err, checkName(k.name)); err != nil {
		return nil, err
	}
	if err := s.Log.Write(ctx, func(tx *changelog.Tx) error { return define(ctx, tx, k, request.GetDefinition()) }); err != nil {
		return nil, err
	}
	s.Dispatcher.Wake(k.botID)
	tested, err := s.test(ctx, k)
	return &pb.SetMcpServerResponse{Server: tested}, err
}

// define saves a definition. The bot lacks a changed server's tools until a test has read them.
func define(ctx context.Context, tx *changelog.Tx, k key, given *pb.McpDefinition) error {
	all, err := serversOf(ctx, tx, k.botID)
	if err != nil {
		return err
	}
	var before server
	switch at := slices.IndexFunc(all, func(other server) bool { return looksAlike(other.name, k.name) }); {
	case at < 0 && len(all) >= maxServers:
		return invalid("A bot can have %d MCP servers. Remove one first.", maxServers)
	case at >= 0 && all[at].name != k.name:
		return invalid("name is too much like %s, which the bot has already.", all[at].name)
	case at >= 0:
		before = all[at]
	}
	definition, err := checked(given, before.definition)
	if err != nil {
		return err
	}
	if definition, err = pinReferences(ctx, tx, definition); err != nil || proto.Equal(definition, before.definition) {
		return err
	}
	if before.definition != nil && !isSameServer(definition, before.definition) {
		if err := card.ForgetServer(ctx, tx, k.botID, k.name); err != nil {
			return err
		}
	}
	if len(before.offer.GetTools()) > 0 {
		err = delivery.OutdateBot(ctx, tx, k.botID)
	}
	return cmp.Or(err, save(ctx, tx, server{key: k, definition: definition, problem: untested}), recordAccess(ctx, tx, k, true))
}

func recordAccess(ctx context.Context, tx *changelog.Tx, k key, granted bool) error {
	change := &pb.AccessChange{Right: pb.Right_RIGHT_MCP, Granted: granted, BotId: k.botID, Subject: k.name}
	return cmp.Or(accesslog.Record(ctx, tx, change), notice.Resolve(ctx, tx, k.topic()))
}

// topic is that of the notice that says that the server has failed.
func (k key) topic() string { return "mcp/" + k.botID + "/" + k.name }

func (s *Service) TestMcpServer(ctx context.Context, request *pb.TestMcpServerRequest) (*pb.TestMcpServerResponse, error) {
	tested, err := s.test(ctx, key{request.GetBotId(), request.GetName()})
	return &pb.TestMcpServerResponse{Server: tested}, err
}

func (s *Service) test(ctx context.Context, k key) (*pb.BotMcpServer, error) {
	s.disconnect(k)
	c, err := s.connect(ctx, k)
	if err != nil {
		return nil, err
	}
	c.watched.Store(true)
	defer c.watched.Store(false)
	if err := s.Log.Changed(ctx, bot.ChangeKind, k.botID); err != nil {
		return nil, err
	}
	select {
	case <-c.settled:
	case <-time.After(testWait):
	case <-ctx.Done():
	}
	connecting := s.connecting(k.botID)
	stored, err := get(ctx, s.Log, k)
	if err != nil {
		return nil, err
	}
	return stored.view(connecting[k.name]), nil
}

func (s *Service) DeleteMcpServer(ctx context.Context, request *pb.DeleteMcpServerRequest) (*pb.DeleteMcpServerResponse, error) {
	k := key{request.GetBotId(), request.GetName()}
	if _, err := s.Bots.Get(ctx, k.botID); err != nil {
		return nil, err
	}
	defer s.Dispatcher.Wake(k.botID)
	defer s.disconnect(k)
	return &pb.DeleteMcpServerResponse{}, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		if removed, err := remove(ctx, tx, k); err != nil || !removed {
			return err
		}
		return cmp.Or(card.ForgetServer(ctx, tx, k.botID, k.name), recordAccess(ctx, tx, k, false), delivery.OutdateBot(ctx, tx, k.botID))
	})
}

// record stores how a connection has fared: what the server offers, or why it has failed.
func (s *Service) record(ctx context.Context, c *connection, offer *pb.McpOffer, failure *fault.Error) error {
	defer s.Dispatcher.Wake(c.botID)
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		stored, err := get(ctx, tx, c.key)
		if fault.Is(err, codeNotFound) || err == nil && !proto.Equal(stored.definition, c.definition) {
			return nil // The owner has moved on.
		}
		if err != nil {
			return err
		}
		if failure != nil {
			stored.problem = failure.Message
			if !c.watched.Load() {
				err = notice.Post(ctx, tx, &pb.Notice{Topic: c.topic(), Code: failure.Code, BotId: c.botID, Message: failure.Message})
			}
			return cmp.Or(err, save(ctx, tx, stored))
		}
		if !proto.Equal(stored.offer, offer) {
			err = delivery.OutdateBot(ctx, tx, c.botID)
		}
		stored.offer, stored.problem = offer, ""
		return cmp.Or(err, save(ctx, tx, stored), notice.Resolve(ctx, tx, c.topic()))
	})
}
