package api

import (
	"net/http"

	pb "bellteam/proto/bellteam/v1"
)

func (a *api) ownerRoutes() []route {
	return []route{
		{pattern: "GET /api/owner", summary: "Read the owner's profile.", handler: reply(a.getOwner), params: []param{avatarParam}},
		{pattern: "PATCH /api/owner", summary: "Change the fields that are sent. Other keys are refused.", handler: call(a.owner.UpdateOwner)},
		{pattern: "GET /api/user-rules", summary: "Read the rules that every bot is given.", handler: call(a.owner.GetUserRules)},
		{pattern: "PUT /api/user-rules", summary: "Replace the user rules.", handler: call(a.owner.SetUserRules)},
	}
}

func (a *api) getOwner(r *http.Request, request *pb.GetOwnerRequest) (*pb.GetOwnerResponse, error) {
	request.OmitAvatar = omitsAvatar(r)
	return a.owner.GetOwner(r.Context(), request)
}
