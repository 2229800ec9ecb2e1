// Package guestbridge runs on a guest's machine, as a stdio MCP server in front of a BellTeam's guests'
// listener. It adds what a remote server cannot do: remember cursors, read local files, and tell
// the CLI's Stop hook what has arrived.
package guestbridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/cmd/bellteam/internal/login"
	"bellteam/internal/version"
)

const instructions = " bellman_wait gives what is new in all your rooms, and keeps the cursors for you."

type Config struct {
	// URL is the guests' listener, with or without /mcp.
	URL string
	// Without a Key, the user signs in through their browser. NoBrowser only prints the address for that.
	Key       string
	NoBrowser bool
	// UploadRoot is the only folder that files are uploaded from. Empty means the working directory.
	UploadRoot string
}

type bridge struct {
	remote      *remote
	memberships *memberships
	uploadRoot  string
}

// Run serves on stdin and stdout until the CLI hangs up.
func Run(ctx context.Context, config Config) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	remote, err := newRemote(config)
	if err != nil {
		return err
	}
	if remote.login != nil {
		defer remote.login.Close()
	}
	b := bridge{remote, &memberships{remote: remote, cursors: map[membership]int64{}}, config.UploadRoot}
	server, err := b.server(ctx)
	if errors.Is(err, login.ErrSignedOut) {
		server, err = b.serverAfterSignIn(ctx)
	}
	if err != nil {
		return err
	}
	if hooks, err := listenForHooks(); err != nil {
		log.Printf("the Stop hook will find nothing: %v", err)
	} else {
		defer hooks.Close()
		go b.memberships.answerHooks(ctx, hooks)
	}
	go b.memberships.keepPresence(ctx)
	if err := server.Run(ctx, new(mcp.StdioTransport)); ctx.Err() == nil {
		return err
	}
	return nil
}

func self() *mcp.Implementation {
	return &mcp.Implementation{Name: "bellteam-bridge", Version: version.String()}
}

func (b bridge) server(ctx context.Context) (*mcp.Server, error) {
	var hello mcp.InitializeResult
	params := object{"protocolVersion": protocolVersion, "clientInfo": self(), "capabilities": object{}}
	if err := b.remote.rpc(ctx, "initialize", params, &hello); err != nil {
		return nil, err
	}
	server := b.localServer(hello.Instructions)
	return server, b.addRemoteTools(ctx, server)
}

// localServer has only the bridge's own tools.
func (b bridge) localServer(preface string) *mcp.Server {
	server := mcp.NewServer(self(), &mcp.ServerOptions{Instructions: preface + instructions})
	server.AddTool(waitTool(), handle(b.wait))
	server.AddTool(uploadTool(), handle(b.upload))
	server.AddTool(&mcp.Tool{
		Name: "bellman_whoami", Description: "Say which account rooms see you as.",
		InputSchema: object{"type": "object"}, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, handle(b.whoami))
	return server
}

func (b bridge) addRemoteTools(ctx context.Context, server *mcp.Server) error {
	var list mcp.ListToolsResult
	if err := b.remote.rpc(ctx, "tools/list", object{}, &list); err != nil {
		return err
	}
	for _, tool := range list.Tools {
		if tool.Name == "bellman_start" {
			makeManifestOptional(tool)
		}
		server.AddTool(tool, handle(func(ctx context.Context, arguments json.RawMessage) (*mcp.CallToolResult, error) {
			return b.relay(ctx, tool.Name, arguments)
		}))
	}
	return nil
}

type object = map[string]any

// handle gives a failure as a result, since only a result is sure to reach the model.
func handle(serve func(context.Context, json.RawMessage) (*mcp.CallToolResult, error)) mcp.ToolHandler {
	return func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		arguments := call.Params.Arguments
		if len(arguments) == 0 || string(arguments) == "null" {
			arguments = json.RawMessage("{}")
		}
		result, err := serve(ctx, arguments)
		if err != nil {
			result = &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint("Error: ", err)}}}
		}
		return result, nil
	}
}

// success gives a result as structured content and as text, with a preface before the text.
func success(preface string, value any) (*mcp.CallToolResult, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return &mcp.CallToolResult{StructuredContent: value, Content: []mcp.Content{&mcp.TextContent{Text: preface + string(text)}}}, err
}

func (b bridge) relay(ctx context.Context, tool string, arguments json.RawMessage) (result *mcp.CallToolResult, err error) {
	if tool == "bellman_start" {
		if arguments, err = withManifest(arguments); err != nil {
			return nil, err
		}
	}
	if result, err = b.remote.callTool(ctx, tool, arguments); err == nil && !result.IsError {
		b.memberships.track(tool, arguments, result)
	}
	return result, err
}

func (b bridge) whoami(ctx context.Context, _ json.RawMessage) (*mcp.CallToolResult, error) {
	var account struct{ Label string }
	if err := b.remote.call(ctx, http.MethodGet, "account", nil, &account); err != nil {
		return nil, err
	}
	source := "env"
	if b.remote.login != nil {
		source = "oauth"
	}
	return success("", object{"source": source, "label": account.Label, "door": nil})
}

func makeManifestOptional(start *mcp.Tool) {
	start.Description += " Without a manifest, " + manifestFile + " is used."
	if schema, ok := start.InputSchema.(object); ok {
		if required, ok := schema["required"].([]any); ok {
			schema["required"] = slices.DeleteFunc(required, func(name any) bool { return name == "manifest" })
		}
	}
}
