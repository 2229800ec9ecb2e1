// Package room keeps the rooms: each one's folder and room.json, who is in it, and the trash.
package room

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
)

// How members that do not answer a post learn of it.
const (
	CatchUp = "catch-up"
	Wake    = "wake"
)

const (
	codeMembersInvalid = "ROOM_MEMBERS_INVALID"
	codeMemberRequired = "ROOM_MEMBER_REQUIRED"
	// maxMembers is within the 255 options that Jev can choose from.
	maxMembers = 200
)

var errGuestsRoom = fault.Forbidden(codeMemberRequired, "Guests have opened this room, so only the owner can bring a bot into it.")

// HasMember reports whether a bot is in a room.
func HasMember(room *pb.Room, botID string) bool {
	return slices.Contains(room.GetProfile().GetMemberIds(), botID)
}

// RequireMember refuses a calling bot that is not in the room.
func RequireMember(ctx context.Context, room *pb.Room) error {
	switch caller := rpc.PrincipalOf(ctx); {
	case !caller.IsBot() || HasMember(room, caller.BotID):
		return nil
	case event.IsGuestsRoom(room.GetId()):
		return errGuestsRoom
	}
	return fault.Forbidden(codeMemberRequired, "You are not in this room. invite_to_room lets you join it.")
}

// keepBotsOut refuses a calling bot that adds any bot to a room that guests have opened.
func keepBotsOut(ctx context.Context, id string, before, after *pb.RoomProfile) error {
	isNew := func(botID string) bool { return !slices.Contains(before.GetMemberIds(), botID) }
	if rpc.PrincipalOf(ctx).IsBot() && event.IsGuestsRoom(id) && slices.ContainsFunc(after.GetMemberIds(), isNew) {
		return errGuestsRoom
	}
	return nil
}

// RequireRepresentative refuses a calling bot that does not represent the room.
func RequireRepresentative(ctx context.Context, room *pb.Room) error {
	if caller := rpc.PrincipalOf(ctx); caller.IsBot() && caller.BotID != room.GetProfile().GetRepresentativeId() {
		return fault.Forbidden("ROOM_REPRESENTATIVE_REQUIRED", "Only the room's representative or the owner can do this. Ask one of them.")
	}
	return nil
}

// RemoveMembers takes bots out of a profile. A representative who leaves is not replaced.
func RemoveMembers(profile *pb.RoomProfile, botIDs ...string) {
	profile.MemberIds = slices.DeleteFunc(profile.MemberIds, func(id string) bool { return slices.Contains(botIDs, id) })
	if slices.Contains(botIDs, profile.GetRepresentativeId()) {
		profile.RepresentativeId = ""
	}
}

// tidy trims a profile and checks it, but for the avatar and whether the members exist, which are
// costly and checked only when they are new.
func tidy(p *pb.RoomProfile) error {
	p.Name, p.RepresentativeId = strings.TrimSpace(p.GetName()), tidyWord(p.GetRepresentativeId())
	p.Listeners = cmp.Or(tidyWord(p.GetListeners()), CatchUp)
	if len(p.GetMemberIds()) > maxMembers {
		return fault.Invalid(codeMembersInvalid, "memberIds has %d bots; the limit is %d.", len(p.GetMemberIds()), maxMembers)
	}
	for i, id := range p.GetMemberIds() {
		if p.MemberIds[i] = tidyWord(id); slices.Contains(p.MemberIds[:i], p.MemberIds[i]) {
			return fault.Invalid(codeMembersInvalid, "memberIds has %.100q twice.", id)
		}
	}
	switch {
	case p.GetRepresentativeId() != "" && !slices.Contains(p.GetMemberIds(), p.GetRepresentativeId()):
		return fault.Invalid("ROOM_REPRESENTATIVE_INVALID", "representativeId must be one of memberIds, or null.")
	case p.GetListeners() != CatchUp && p.GetListeners() != Wake:
		return fault.Invalid("ROOM_LISTENERS_INVALID", "listeners must be %s or %s.", CatchUp, Wake)
	}
	if err := tidyStatus(p); err != nil {
		return err
	}
	return text.Check(
		text.Rule{Key: "name", Code: "ROOM_NAME_INVALID", Value: p.GetName(), Min: 1, Max: 100, OneLine: true},
		text.Rule{Key: "purpose", Code: "ROOM_PURPOSE_INVALID", Value: p.GetPurpose(), Max: 8000},
	)
}

func tidyWord(word string) string { return strings.ToLower(strings.TrimSpace(word)) }
