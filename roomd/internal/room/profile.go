package room

import (
	"cmp"
	"slices"
	"strings"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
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
	archived   = "archived"
)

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
	p.Status = cmp.Or(tidyWord(p.GetStatus()), "active")
	if len(p.GetMemberIds()) > maxMembers {
		return fault.Invalid(codeMembersInvalid, "memberIds has %d bots; the limit is %d.", len(p.GetMemberIds()), maxMembers)
	}
	for i, id := range p.GetMemberIds() {
		p.MemberIds[i] = tidyWord(id)
		if slices.Contains(p.MemberIds[:i], p.MemberIds[i]) {
			return fault.Invalid(codeMembersInvalid, "memberIds has %.100q twice.", id)
		}
	}
	switch {
	case p.GetRepresentativeId() != "" && !slices.Contains(p.GetMemberIds(), p.GetRepresentativeId()):
		return fault.Invalid("ROOM_REPRESENTATIVE_INVALID", "representativeId must be one of memberIds, or null.")
	case p.GetListeners() != CatchUp && p.GetListeners() != Wake:
		return fault.Invalid("ROOM_LISTENERS_INVALID", "listeners must be %s or %s.", CatchUp, Wake)
	case !slices.Contains([]string{"active", "planning", "completed", archived}, p.GetStatus()):
		return fault.Invalid("ROOM_STATUS_INVALID", "status must be active, planning, completed or archived.")
	}
	return text.Check(
		text.Rule{Key: "name", Code: "ROOM_NAME_INVALID", Value: p.GetName(), Min: 1, Max: 100, OneLine: true},
		text.Rule{Key: "purpose", Code: "ROOM_PURPOSE_INVALID", Value: p.GetPurpose(), Max: 8000},
	)
}

func tidyWord(word string) string { return strings.ToLower(strings.TrimSpace(word)) }
