package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) ruleRoutes() []route.Route {
	rules := pb.NewRuleServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/bots/{botId}/rules", rules.ListRules).
			Doc("List what a bot may do without a card, oldest first."),
		route.Call("POST /api/bots/{botId}/rules", rules.AddRule).
			Doc("Let a bot run commands that start with a prefix, or call an MCP tool, without a card.").
			MaxBody(maxAnswerBody).
			Status(http.StatusCreated),
		route.Call("DELETE /api/bots/{botId}/rules/{ruleId}", rules.DeleteRule).
			Doc("Revoke a rule.").
			Status(http.StatusNoContent),
	}
}
