package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) mcpServerRoutes() []route.Route {
	servers := pb.NewMcpServerServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/bots/{botId}/mcp-servers", servers.ListMcpServers).
			Doc("List a bot's MCP servers with their tools, never the values of env and headers."),
		route.Call("PUT /api/bots/{botId}/mcp-servers/{name}", servers.SetMcpServer).
			Doc("Give a bot an MCP server, by command or by URL, and test it.").
			MaxBody(maxSecretBody).
			Wrap(a.confidential(maxSecretBody)),
		route.Call("POST /api/bots/{botId}/mcp-servers/{name}/test", servers.TestMcpServer).
			Doc("Connect to an MCP server anew, and read its tools again."),
		route.Call("DELETE /api/bots/{botId}/mcp-servers/{name}", servers.DeleteMcpServer).
			Doc("Take an MCP server from a bot.").
			Status(http.StatusNoContent),
	}
}
