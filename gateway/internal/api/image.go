package api

import (
	"encoding/base64"
	"net/http"
	"os"
	"regexp"
	"syscall"
	"time"

	"github.com/gorilla/mux"

	"bellteam/internal/fault"
	"bellteam/internal/frontdoor"
	pb "bellteam/proto/bellteam/v1"
)

var (
	avatarParam  = query("avatar", "`omit` leaves the data URL empty; `avatarVersion` still says whether there is one.")
	versionParam = query("v", "The `avatarVersion`. With it, the answer may be cached for good.")
	ifNoneMatch  = header("If-None-Match", "The ETag of the copy at hand.")
)

func (a *api) imageRoutes() []route {
	cached := []param{versionParam, ifNoneMatch}
	return []route{
		{pattern: "GET /api/bots/{botId}/avatar", summary: "Read a bot's avatar.", handler: media(imageType, a.serveBotAvatar), params: cached},
		{pattern: "GET /api/owner/avatar", summary: "Read the owner's avatar.", handler: media(imageType, a.serveOwnerAvatar), params: cached},
		{pattern: "GET /api/message-images/{owner}/{file}", summary: "Read an image of a message, at one of its `image_urls`.", handler: raw(imageType, a.serveMessageImage)},
	}
}

func omitsAvatar(r *http.Request) bool { return r.URL.Query().Get(avatarParam.name) == "omit" }

func dataURL(avatar *pb.Avatar) string {
	if avatar == nil {
		return ""
	}
	return "data:" + avatar.GetMime() + ";base64," + base64.StdEncoding.EncodeToString(avatar.GetData())
}

func (a *api) serveBotAvatar(x exchange, request *pb.GetBotAvatarRequest) error {
	found, err := a.bots.GetBotAvatar(x.r.Context(), request)
	return frontdoor.ServeAvatar(x.w, x.r, found.GetAvatar(), err)
}

func (a *api) serveOwnerAvatar(x exchange, request *pb.GetOwnerAvatarRequest) error {
	found, err := a.owner.GetOwnerAvatar(x.r.Context(), request)
	return frontdoor.ServeAvatar(x.w, x.r, found.GetAvatar(), err)
}

var (
	assetOwner = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,127}$`)
	assetFile  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,127}\.(png|jpg|webp|gif)$`)
)

func (a *api) serveMessageImage(w http.ResponseWriter, r *http.Request) error {
	owner, name := mux.Vars(r)["owner"], mux.Vars(r)["file"]
	if !assetOwner.MatchString(owner) || !assetFile.MatchString(name) {
		return fault.Invalid("IMAGE_ASSET_INVALID", "That is not the name of a stored image. Use one of the message's image_urls.")
	}
	notFound := fault.NotFound("IMAGE_ASSET_NOT_FOUND", "The image is not on the server. Its bot may have been deleted.")
	// A bot can write to its folder, so what has the name may be a link to elsewhere, or a pipe.
	file, err := os.OpenFile(a.Root.Assets(owner)+"/"+name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return notFound
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return notFound
	}
	w.Header().Set("Cache-Control", frontdoor.CacheForever)
	http.ServeContent(w, r, name, time.Time{}, file)
	return nil
}
