package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

// The SDK gives errors of its own, such as a request that was not sent, JSON-RPC codes in this range.
const firstOwnCode, lastOwnCode = -32005, -32003

func (s *Service) GetMcpOffer(ctx context.Context, request *pb.GetMcpOfferRequest) (*pb.GetMcpOfferResponse, error) {
	stored, err := get(ctx, s.Log, key{rpc.PrincipalOf(ctx).BotID, request.GetServer()})
	return &pb.GetMcpOfferResponse{Offer: stored.offer}, err
}

func (s *Service) CallMcpTool(ctx context.Context, request *pb.CallMcpToolRequest) (*pb.CallMcpToolResponse, error) {
	k := key{rpc.PrincipalOf(ctx).BotID, request.GetServer()}
	params := &mcp.CallToolParams{Name: request.GetTool(), Arguments: json.RawMessage(request.GetArguments())}
	stored, err := get(ctx, s.Log, k)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(stored.offer.GetTools(), func(tool *pb.McpTool) bool { return tool.GetName() == params.Name }) {
		return nil, fault.NotFound("TOOL_NOT_FOUND", "The MCP server %s has no tool %.100q.", k.name, params.Name)
	}
	err = s.Cards.Consent(ctx, &pb.Proposal{
		Title:     k.name + ": " + params.Name,
		Format:    pb.DetailFormat_DETAIL_FORMAT_JSON,
		Detail:    harness.Indent(request.GetArguments()),
		McpServer: k.name,
		McpTool:   params.Name,
	})
	if err != nil {
		return nil, err
	}
	if err := s.claim(ctx); err != nil {
		return nil, err
	}
	result, err := s.call(ctx, k, params)
	if errors.Is(err, mcp.ErrSessionMissing) { // The server has been restarted, and did not take the call.
		result, err = s.call(ctx, k, params)
	}
	if ctx.Err() == nil { // Otherwise nobody knows how it has ended.
		s.Cards.NoteConsentResult(ctx, err != nil || result.IsError)
	}
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(mcp.CallToolResult{Content: result.Content, StructuredContent: result.StructuredContent, IsError: result.IsError})
	return &pb.CallMcpToolResponse{Result: encoded}, err
}

// claim refuses a request that has been here before. mcpd repeats one that a restart of deliverd has cut off, and
// the tool may have acted by then.
func (s *Service) claim(ctx context.Context) error {
	if err := os.MkdirAll(s.Bots.Root.ThisRun("mcp-calls"), 0o700); err != nil {
		return err
	}
	mark := s.Bots.Root.ThisRun("mcp-calls", url.QueryEscape(rpc.RequestID(ctx)))
	err := os.Mkdir(mark, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return fault.Conflict(codeCutOff, "BellTeam was restarted during this call. It may have been carried out, so check before you repeat it.")
	}
	context.AfterFunc(ctx, func() { time.AfterFunc(2*rpc.RestartWait, func() { _ = os.Remove(mark) }) })
	return err
}

func (s *Service) call(ctx context.Context, k key, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	c, err := s.connect(ctx, k)
	if err != nil {
		return nil, err
	}
	c.calls.Add(1)
	defer c.calls.Add(-1)
	defer c.touch()
	select {
	case <-c.settled:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.life.Err() != nil {
		return nil, c.fail(c.life.Err())
	}

	calling, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	defer c.limit()()
	result, err := c.session.CallTool(calling, params)
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return result, err
	case errors.Is(err, mcp.ErrSessionMissing):
		c.end(errClosed)
		return nil, err
	case refused && (refusal.Code < firstOwnCode || refusal.Code > lastOwnCode):
		return nil, fault.Upstream("MCP_CALL_REFUSED", "The MCP server %s refused the call: %s", k.name, c.readable(refusal.Message))
	}
	failure := c.fail(err)
	if failure.Code == codeFailed {
		s.report(c, nil, failure)
	}
	return nil, failure
}
