package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) grantRoutes() []route.Route {
	grants := pb.NewGrantServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/bots/{botId}/access", grants.ListGrants).
			Doc("List all secrets, with whether this bot reads each, and the bots whose chats it reads."),
		route.Call("PUT /api/bots/{botId}/secrets/{secretId}", grants.GrantSecret).
			Doc("Let a bot read a secret, from its next turn on.").
			Status(http.StatusNoContent),
		route.Call("DELETE /api/bots/{botId}/secrets/{secretId}", grants.RevokeSecret).
			Doc("Take a secret from a bot, and end the bot's running code.").
			Status(http.StatusNoContent),
		route.Call("DELETE /api/secrets/{secretId}", grants.DeleteSecret).
			Doc("Delete a secret from the server.").
			Status(http.StatusNoContent),
		route.Call("PUT /api/bots/{botId}/chats/{otherId}", grants.GrantChat).
			Doc("Let a bot read another bot's chat.").
			Status(http.StatusNoContent),
		route.Call("DELETE /api/bots/{botId}/chats/{otherId}", grants.RevokeChat).
			Doc("Take another bot's chat from a bot.").
			Status(http.StatusNoContent),
	}
}
