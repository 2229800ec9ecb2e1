// Package tools is the bots' MCP server: a table that binds each tool to an RPC. Each noun has a file
// of rows, listed in table. Every bot pays for every word of it in every turn, so say only what a
// tool's name and its errors do not.
package tools

import (
	"context"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/store/layout"
	"bellteam/internal/version"
	pb "bellteam/proto/bellteam/v1"
)

const instructions = "Tools for your BellTeam team. botId is you unless given. Where a list has next_offset, pass that as offset for more. " +
	"Changing another bot may need the owner's approval: wait for the call to return, since ending your turn withdraws it."

// Config is what the tools lead to.
type Config struct {
	Root layout.Root
	// URL is where this server listens, for the links that tools give.
	URL        string
	Deliverd   grpc.ClientConnInterface
	Roomd      grpc.ClientConnInterface
	Schedulerd grpc.ClientConnInterface
	Supervisor grpc.ClientConnInterface
	// CallBridge relays the calls of a known seat.
	CallBridge httpio.Handler
	// Metrics shares the listener, as the one port that is always on loopback.
	Metrics http.Handler
}

type tools struct {
	Config
	bots      pb.BotServiceClient
	messages  pb.MessageServiceClient
	owner     pb.OwnerServiceClient
	setup     pb.SetupServiceClient
	posts     pb.PostServiceClient
	rooms     pb.RoomServiceClient
	schedules pb.ScheduleServiceClient
	settings  pb.SettingServiceClient
	questions pb.QuestionServiceClient
	secrets   pb.SecretServiceClient
	roomCards pb.RoomCardServiceClient
}

func newTools(config Config) *tools {
	return &tools{
		Config:    config,
		bots:      pb.NewBotServiceClient(config.Deliverd),
		messages:  pb.NewMessageServiceClient(config.Deliverd),
		owner:     pb.NewOwnerServiceClient(config.Deliverd),
		setup:     pb.NewSetupServiceClient(config.Deliverd),
		posts:     pb.NewPostServiceClient(config.Roomd),
		rooms:     pb.NewRoomServiceClient(config.Roomd),
		schedules: pb.NewScheduleServiceClient(config.Schedulerd),
		settings:  pb.NewSettingServiceClient(config.Supervisor),
		questions: pb.NewQuestionServiceClient(config.Deliverd),
		secrets:   pb.NewSecretServiceClient(config.Deliverd),
		roomCards: pb.NewRoomCardServiceClient(config.Roomd),
	}
}

func (t *tools) table() []tool {
	return slices.Concat(
		t.messageTools(),
		t.roomTools(),
		t.searchTools(),
		t.documentTools(),
		t.surfaceTools(),
		t.cardTools(),
		t.botTools(),
		t.seatTools(),
		t.scheduleTools(),
		t.memoryTools(),
		t.ownerTools(),
		t.setupTools(),
		t.settingTools(),
	)
}

func newServer(name, instructions string, table []tool) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: name, Version: version.String()}, &mcp.ServerOptions{
		Instructions: instructions,
		// The list never changes, so no client needs to keep a stream open to hear of it.
		Capabilities: &mcp.ServerCapabilities{Tools: new(mcp.ToolCapabilities)},
	})
	known := map[string]bool{}
	for _, row := range table {
		known[row.name] = true
		server.AddTool(row.listing(), row.serve)
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil && !known[call.Params.Name] {
				return failure(fault.NotFound("TOOL_NOT_FOUND", "BellTeam has no tool %.100q. Use one from the list.", call.Params.Name)), nil
			}
			return next(ctx, method, request)
		}
	})
	return server
}
