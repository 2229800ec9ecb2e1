package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) profileRoutes() []route.Route {
	return []route.Route{
		route.Reply("GET /api/owner", a.getOwner).
			Doc("Read the owner's profile.").
			Params(avatarParam),
		route.Call("PATCH /api/owner", a.owner.UpdateOwner).
			Doc("Change the fields that are sent. Other keys are refused."),
		route.Call("GET /api/user-rules", a.owner.GetUserRules).
			Doc("Read the rules that every bot is given."),
		route.Call("PUT /api/user-rules", a.owner.SetUserRules).
			Doc("Replace the user rules."),
	}
}

func (a *api) getOwner(r *http.Request, request *pb.GetOwnerRequest) (*pb.GetOwnerResponse, error) {
	request.OmitAvatar = omitsAvatar(r)
	return a.owner.GetOwner(r.Context(), request)
}
