package acp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/google/uuid"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
)

// authPatience ends the wait for an agent that is signed out, and so waits for a browser.
const authPatience = 20 * time.Second

type object = harness.Object

type session struct {
	*harness.Conn
	host  *harness.Host
	turns *harness.Turns
	// These are settled before the first prompt, but for the offer, which only Configure changes.
	id      sdk.SessionId
	can     sdk.AgentCapabilities
	version string
	offer   offer

	// mu guards the rest, and is held while a frame is handled.
	mu sync.Mutex
	// preamble goes before each prompt until one succeeds, as an agent may forget a prompt that failed.
	preamble string
	prompt   *prompt // nil between turns
	// cost is the conversation's so far, or nil where an earlier launch has spent an unknown amount.
	cost *float64
	// compactCommand is the agent's slash command that compacts, if it has listed one.
	compactCommand string
}

func (a Agent) connect(ctx context.Context, host *harness.Host) (s *session, resumed bool, err error) {
	process, err := a.spawn(host)
	if err != nil {
		return nil, false, err
	}
	s = &session{Conn: harness.NewConn(process), host: host, turns: host.Turns}
	go s.Read(s.handle)
	if err = s.greet(ctx, a.AuthMethod); err == nil {
		resumed, err = s.open(ctx)
	}
	return s, resumed, err
}

func (s *session) greet(ctx context.Context, authMethod string) error {
	var greeting sdk.InitializeResponse
	hello := sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "bellteam", Version: "1"}}
	if err := s.call(ctx, sdk.AgentMethodInitialize, hello, &greeting); err != nil {
		return err
	}
	if greeting.ProtocolVersion != sdk.ProtocolVersionNumber {
		return fmt.Errorf("it speaks version %d of ACP, and BellTeam version %d", greeting.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	s.can = greeting.AgentCapabilities
	if greeting.AgentInfo != nil {
		s.version = greeting.AgentInfo.Version
	}
	if authMethod == "" {
		return nil
	}
	signingIn, cancel := context.WithTimeout(ctx, authPatience)
	defer cancel()
	err := s.call(signingIn, sdk.AgentMethodAuthenticate, sdk.AuthenticateRequest{MethodId: sdk.AuthMethodId(authMethod)}, nil)
	if refusal, refused := errors.AsType[harness.RefusalError](err); refused || errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return s.host.LoggedOut(string(refusal))
	}
	return err
}

// open loads the launch's conversation, or else begins a new one.
func (s *session) open(ctx context.Context) (resumed bool, err error) {
	launch := s.host.Launch
	if s.id = sdk.SessionId(launch.GetConversationId()); s.id != "" && s.can.LoadSession {
		load := sdk.LoadSessionRequest{SessionId: s.id, Cwd: runner.WorkDir(launch), McpServers: s.mcpServers()}
		err = s.call(ctx, sdk.AgentMethodSessionLoad, load, &s.offer)
		_, lost := errors.AsType[harness.RefusalError](err)
		// With only a key and no kind of login in its settings, Gemini CLI opens sessions but loads none.
		resumed = !lost && !fault.Is(err, driver.CodeLoggedOut)
	}
	if !resumed {
		err = s.call(ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: runner.WorkDir(launch), McpServers: s.mcpServers()}, &s.offer)
		s.mu.Lock()
		s.id, s.cost = s.offer.SessionID, new(float64)
		s.mu.Unlock()
	}
	// OpenCode opens a session also when it has no provider.
	if err == nil && s.offer.currentModel() == "unknown/unknown" {
		err = s.host.LoggedOut("")
	}
	s.turns.SetConversation(string(s.id))
	return resumed, err
}

func (s *session) mcpServers() []sdk.McpServer {
	var headers []sdk.HttpHeader
	for name, value := range harness.ToolHeaders(s.host.Launch) {
		headers = append(headers, sdk.HttpHeader{Name: name, Value: value})
	}
	servers := []sdk.McpServer{}
	for _, server := range s.host.Launch.GetMcpServers() {
		if !s.can.McpCapabilities.Http {
			s.host.Show("! This agent takes no MCP server over HTTP, so it lacks the tools of " + server.GetName() + ".")
			continue
		}
		servers = append(servers, sdk.McpServer{Http: &sdk.McpServerHttpInline{
			Type: "http", Name: server.GetName(), Url: server.GetUrl(),
			Headers: headers,
		}})
	}
	return servers
}

func (s *session) call(ctx context.Context, method string, params, result any) error {
	id := uuid.NewString()
	return s.Call(ctx, id, request(id, method, params), result)
}

func request(id, method string, params any) object {
	return object{"jsonrpc": "2.0", "id": id, "method": method, "params": params}
}
