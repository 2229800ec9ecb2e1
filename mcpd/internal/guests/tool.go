package guests

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wire"
	"bellteam/mcpd/internal/argument"
)

// A tool is one row of the table.
type tool struct {
	name, description     string
	args                  []arg
	handler               handler
	readOnly, destructive bool
}

// These keep the rows short.
type arg = argument.Arg

var required, optional = argument.Required, argument.Optional

type handler struct {
	request protoreflect.MessageType
	serve   func(context.Context, proto.Message) (proto.Message, error)
}

// call binds a tool to an RPC.
func call[Request, Response proto.Message](rpc func(context.Context, Request, ...grpc.CallOption) (Response, error)) handler {
	var zero Request
	return handler{zero.ProtoReflect().Type(), func(ctx context.Context, request proto.Message) (proto.Message, error) {
		return rpc(ctx, request.(Request))
	}}
}

func (t tool) listing() *mcp.Tool {
	schema := argument.Schema(t.handler.request.Descriptor(), t.args)
	hints := &mcp.ToolAnnotations{ReadOnlyHint: t.readOnly, DestructiveHint: &t.destructive, OpenWorldHint: new(false)}
	return &mcp.Tool{Name: t.name, Description: t.description, InputSchema: schema, Annotations: hints}
}

func (t tool) serve(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	came := arrivalOf(ctx)
	ctx = rpc.SubRequest(context.WithValue(came.ctx, arrivalKey{}, came), t.name, string(call.Params.Arguments))
	request := t.handler.request.New().Interface()
	err := argument.Read(request, t.args, call.Params.Arguments)
	var response proto.Message
	if err == nil {
		response, err = t.handler.serve(ctx, request)
	}
	if err == nil {
		return success(wire.Marshal(response)), nil
	}
	if _, isFault := fault.As(err); !isFault && ctx.Err() == nil {
		slog.ErrorContext(ctx, "tool failed", "name", t.name, "error", err)
	}
	return failure(fault.From(err)), nil
}

func success(result []byte) *mcp.CallToolResult {
	indented := jsontext.Value(result).Clone()
	_ = indented.Indent(jsontext.WithIndent("  ")) // wire writes valid JSON.
	text := string(indented)
	if bytes.Contains(result, []byte(`"trust":"untrusted"`)) {
		text = untrusted.Text(indented)
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, StructuredContent: json.RawMessage(result)}
}

func failure(refusal *fault.Error) *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "Error: " + refusal.Message}}}
	if refusal.RetryAfter > 0 {
		result.StructuredContent = map[string]any{"error": "rate_limited", "retry_after": refusal.RetryAfter}
	}
	return result
}
