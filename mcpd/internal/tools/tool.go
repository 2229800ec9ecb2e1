package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wire"
	"bellteam/mcpd/internal/argument"
)

// results leaves out what a bot cannot use: avatars and images come as links and files instead.
var results = wire.Encoder{Omit: []string{"avatar", "avatarVersion", "image_url", "image_urls", "sequence"}}

// A tool is one row of the table.
type tool struct {
	name, description string
	// args are the fields of the handler's request that a bot may set. Any other key is refused.
	args    []arg
	handler handler
	// self fills the request's botId with the caller's, unless an argument does.
	self bool
	// paged is the key of the result's list, where that can outgrow a page.
	paged string
	// quotesGuests keeps a guest's words in the result from passing for one of our tags.
	quotesGuests bool
}

// These keep the rows short.
type arg = argument.Arg

var required, optional = argument.Required, argument.Optional

// A handler serves a tool, and tells its schema and the manual what goes in and out.
type handler struct {
	request  protoreflect.MessageType
	response protoreflect.MessageDescriptor
	serve    func(context.Context, proto.Message) (proto.Message, error)
}

// call binds a tool to an RPC.
func call[Request, Response proto.Message](rpc func(context.Context, Request, ...grpc.CallOption) (Response, error)) handler {
	return reply(func(ctx context.Context, request Request) (Response, error) { return rpc(ctx, request) })
}

// reply binds a tool to a function that gives the result.
func reply[Request, Response proto.Message](answer func(context.Context, Request) (Response, error)) handler {
	var request Request
	var response Response
	return handler{request.ProtoReflect().Type(), response.ProtoReflect().Descriptor(),
		func(ctx context.Context, request proto.Message) (proto.Message, error) {
			return answer(ctx, request.(Request))
		}}
}

func (t tool) listing() *mcp.Tool {
	return &mcp.Tool{Name: t.name, Description: t.description, InputSchema: t.schema()}
}

func (t tool) schema() *jsonschema.Schema {
	schema := argument.Schema(t.handler.request.Descriptor(), t.args)
	schema.AdditionalProperties = &jsonschema.Schema{Not: new(jsonschema.Schema)}
	if t.paged != "" {
		schema.Properties[offset], schema.PropertyOrder = &jsonschema.Schema{Type: "integer"}, append(schema.PropertyOrder, offset)
	}
	return schema
}

func (t tool) serve(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	// A call ends when its CLI hangs up. It has an id of its own, since one POST may hold several.
	ctx = rpc.NewRequest(ctx.Value(connectionKey{}).(context.Context))
	caller := rpc.PrincipalOf(ctx).BotID
	result, err := t.answer(ctx, call.Params.Arguments, caller)
	switch shown, isFault := fault.As(err); {
	case err == nil:
		slog.InfoContext(ctx, "tool", "name", t.name, "bot", caller)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(result)}}}, nil
	case isFault:
		slog.InfoContext(ctx, "tool refused", "name", t.name, "bot", caller, "code", shown.Code)
	case ctx.Err() == nil:
		slog.ErrorContext(ctx, "tool failed", "name", t.name, "bot", caller, "error", err)
	}
	return failure(err), nil
}

func (t tool) answer(ctx context.Context, arguments json.RawMessage, caller string) (_ []byte, err error) {
	var skip int
	if t.paged != "" {
		if skip, arguments, err = takeOffset(arguments); err != nil {
			return nil, err
		}
	}
	request, err := t.read(arguments, caller)
	if err != nil {
		return nil, err
	}
	switch result, err := t.handler.serve(ctx, request); {
	case err != nil:
		return nil, err
	case t.paged != "":
		return page(result, t.paged, skip), nil
	case t.quotesGuests:
		return bytes.ReplaceAll(results.Marshal(result), []byte("<"), []byte(`\u003c`)), nil
	default:
		return results.Marshal(result), nil
	}
}

// failure is a result, not a protocol error, since only a result is sure to reach the model.
func failure(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: fault.From(err).Error()}}}
}

func (t tool) read(arguments json.RawMessage, caller string) (proto.Message, error) {
	request := t.handler.request.New().Interface()
	if t.self {
		if err := wire.Set(request, "botId", caller); err != nil {
			return nil, err
		}
	}
	err := argument.Read(request, t.args, arguments)
	if fault.Is(err, wire.CodeInvalidJSON) {
		err = fault.Invalid(argument.CodeInvalid, "%s", fault.From(err).Message)
	}
	return request, err
}
