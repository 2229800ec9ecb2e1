package tools

import (
	"context"

	pb "bellteam/proto/bellteam/v1"
)

func (t *tools) ownerTools() []tool {
	return []tool{
		{name: "get_owner_profile", description: "Read the owner's profile.", handler: reply(t.getOwner)},
		{name: "get_user_rules", description: "Read the owner's rules for all bots.", handler: call(t.owner.GetUserRules)},
	}
}

// grantedTools are those of bellteam-owner, which a CLI gets only where the owner has granted it.
func (t *tools) grantedTools() []tool {
	return []tool{{
		name: "update_user_rules", description: "Replace the owner's rules for all bots, when the owner asks you to. Read them first with get_user_rules.",
		args: []arg{required("text", "The whole text")}, handler: call(t.owner.SetUserRules),
	}}
}

func (t *tools) getOwner(ctx context.Context, request *pb.GetOwnerRequest) (*pb.OwnerResult, error) {
	request.OmitAvatar = true
	found, err := t.owner.GetOwner(ctx, request)
	owner := found.GetOwner()
	return &pb.OwnerResult{Owner: &pb.ToolOwner{Owner: owner, Link: t.avatarLink("/api/owner", owner.GetAvatarVersion())}}, err
}
