package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) skillRoutes() []route.Route {
	skills := pb.NewSkillServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/bots/{botId}/skills", skills.ListSkills).
			Doc("List a bot's skills."),
		route.Call("POST /api/bots/{botId}/skills", skills.AddSkills).
			Doc("Add the skills of a git repository, an archive or a SKILL.md.").
			Status(http.StatusCreated),
		route.Call("DELETE /api/bots/{botId}/skills/{name}", skills.RemoveSkill).
			Doc("Remove a skill.").
			Status(http.StatusNoContent),
	}
}
