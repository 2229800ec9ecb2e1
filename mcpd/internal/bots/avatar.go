package bots

import (
	"net/http"
	"strings"

	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

// avatarLink links to the avatar of what is at path, if it has one.
func (t *tools) avatarLink(path, version string) *pb.AvatarLink {
	if version == "" {
		return new(pb.AvatarLink)
	}
	return &pb.AvatarLink{HasAvatar: true, AvatarUrl: t.URL + path + "/avatar"}
}

func (t *tools) serveBotAvatar(w http.ResponseWriter, r *http.Request) error {
	found, err := t.bots.GetBotAvatar(r.Context(), &pb.GetBotAvatarRequest{BotId: strings.ToValidUTF8(r.PathValue("botId"), "?")})
	return httpio.ServeAvatar(w, r, found.GetAvatar(), err)
}

func (t *tools) serveOwnerAvatar(w http.ResponseWriter, r *http.Request) error {
	found, err := t.owner.GetOwnerAvatar(r.Context(), new(pb.GetOwnerAvatarRequest))
	return httpio.ServeAvatar(w, r, found.GetAvatar(), err)
}
