package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"bellteam/internal/network/lan"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

type mcpCommand struct {
	serverFlags

	List   mcpListCommand           `cmd:"" default:"withargs" help:"List a bot's MCP servers."`
	Add    mcpAddCommand            `cmd:"" help:"Give a bot a server, or replace one, and list its tools."`
	Test   mcpTestCommand           `cmd:"" help:"Connect to a server anew, and list its tools."`
	Remove entryAction[botArgument] `cmd:"" aliases:"delete" call:"DELETE /mcp-servers/{}" help:"Take a server from a bot."`
}

type mcpListCommand struct{ botArgument }

func (c *mcpListCommand) Run(ctx context.Context, s *session) error {
	listed := new(pb.ListMcpServersResponse)
	if err := s.callOn(ctx, c, http.MethodGet, "/mcp-servers", nil, listed); err != nil {
		return err
	}
	servers := table{{"NAME", "STATUS", "TOOLS", "REACHED BY", "PROBLEM"}}
	for _, server := range listed.GetServers() {
		way := server.GetDefinition()
		reachedBy := way.GetUrl() + way.GetCommand() + " " + strings.Join(way.GetArgs(), " ")
		servers.add(server.GetName(), wire.Name(server.GetStatus()), len(server.GetTools()), brief(reachedBy), brief(server.GetProblem()))
	}
	return s.print(&servers)
}

type mcpAddCommand struct {
	botArgument

	Name    string   `arg:"" help:"What the bot knows it as."`
	Server  []string `arg:"" help:"Its URL, or after -- its command with the arguments."`
	Env     []string `short:"e" sep:"none" placeholder:"NAME[=VALUE]" help:"A variable for the command. A name alone takes the value from this shell."`
	Header  []string `short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"A header for the URL. A name alone reads the value from standard input."`
	Timeout seconds  `placeholder:"60s" help:"How long it may take to start, and to answer."`
}

func (c *mcpAddCommand) Run(ctx context.Context, s *session) (err error) {
	way := &pb.McpDefinition{Env: map[string]string{}, Headers: map[string]string{}, TimeoutSeconds: int32(c.Timeout)}
	if _, isURL := lan.ParseHTTP(c.Server[0]); isURL && len(c.Server) == 1 {
		way.Url = c.Server[0]
	} else {
		way.Command, way.Args = c.Server[0], c.Server[1:]
	}
	for _, variable := range c.Env {
		name, value, hasValue := strings.Cut(variable, "=")
		if !hasValue {
			if value, hasValue = os.LookupEnv(name); !hasValue {
				return fmt.Errorf("this shell exports no variable %s", name)
			}
		}
		way.Env[name] = value
	}
	for _, header := range c.Header {
		name, value, hasValue := strings.Cut(header, ":")
		if !hasValue {
			if value, err = readSecret(name); err != nil {
				return err
			}
			if value == "" {
				return fmt.Errorf("standard input has no value for the header %s", name)
			}
		}
		way.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return printTested(ctx, s, c, http.MethodPut, "/mcp-servers/"+url.PathEscape(c.Name), way)
}

type mcpTestCommand struct{ entryArguments[botArgument] }

func (c *mcpTestCommand) Run(ctx context.Context, s *session) error {
	return printTested(ctx, s, c.On, http.MethodPost, "/mcp-servers/"+url.PathEscape(c.Name)+"/test", nil)
}

func printTested(ctx context.Context, s *session, bot target, method, path string, body any) error {
	tested := new(pb.TestMcpServerResponse)
	if err := s.callOn(ctx, bot, method, path, body, tested); err != nil {
		return err
	}
	server := tested.GetServer()
	switch server.GetStatus() {
	case pb.McpStatus_MCP_STATUS_FAILED:
		return errors.Join(s.print(""), errors.New("the server is saved, but does not work: "+server.GetProblem()))
	case pb.McpStatus_MCP_STATUS_CONNECTING:
		remark("The server is still starting. `bellteam mcp list` will show how that ends.")
	default:
	}
	tools := table{{"TOOL", "DESCRIPTION"}}
	for _, tool := range server.GetTools() {
		tools.add(tool.GetName(), brief(tool.GetDescription()))
	}
	return s.print(&tools)
}
