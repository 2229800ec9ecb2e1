package api

import (
	"encoding/base64"
	"net/http"
	"path/filepath"
	"regexp"

	"github.com/gorilla/mux"

	"bellteam/gateway/internal/transfer"
	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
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
		{pattern: "GET /api/bots/{botId}/character-sheet", summary: "List a bot's character sheets.", handler: call(a.bots.ListCharacterSheets)},
		{pattern: "GET /api/bots/{botId}/character-sheet/{file}", summary: "Read a character sheet.", handler: raw(imageType, a.serveCharacterSheet)},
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
	return httpio.ServeAvatar(x.w, x.r, found.GetAvatar(), err)
}

func (a *api) serveOwnerAvatar(x exchange, request *pb.GetOwnerAvatarRequest) error {
	found, err := a.owner.GetOwnerAvatar(x.r.Context(), request)
	return httpio.ServeAvatar(x.w, x.r, found.GetAvatar(), err)
}

var (
	isAssetOwner = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,127}$`).MatchString
	isAssetFile  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,127}\.(png|jpg|webp|gif)$`).MatchString
)

func (a *api) serveMessageImage(w http.ResponseWriter, r *http.Request) error {
	owner, name := mux.Vars(r)["owner"], mux.Vars(r)["file"]
	if !isAssetOwner(owner) || !isAssetFile(name) {
		return fault.Invalid("IMAGE_ASSET_INVALID", "That is not the name of a stored image. Use one of the message's image_urls.")
	}
	if !servePlainFile(w, r, filepath.Join(a.Root.Assets(owner), name), httpio.CacheForever) {
		return fault.NotFound("IMAGE_ASSET_NOT_FOUND", "The image is not on the server. Its bot may have been deleted.")
	}
	return nil
}

func (a *api) serveCharacterSheet(w http.ResponseWriter, r *http.Request) error {
	id, name := mux.Vars(r)["botId"], mux.Vars(r)["file"]
	if !isAssetOwner(id) || !picture.IsSheetName(name) {
		return fault.Invalid("CHARACTER_SHEET_INVALID", "That is not the address of a character sheet. Use a url from the list.")
	}
	if _, err := a.bots.GetBot(r.Context(), &pb.GetBotRequest{BotId: id, OmitAvatar: true}); err != nil {
		return err
	}
	if !servePlainFile(w, r, filepath.Join(a.Root.CharacterSheets(id), name), "private, no-cache") {
		return fault.NotFound("CHARACTER_SHEET_NOT_FOUND", "The bot has no character sheet of that name.")
	}
	return nil
}

// servePlainFile reports whether there was a plain file to serve.
func servePlainFile(w http.ResponseWriter, r *http.Request, path, cacheControl string) bool {
	file, info, err := transfer.OpenPlain(path)
	if err != nil {
		return false
	}
	defer file.Close()
	w.Header().Set("Cache-Control", cacheControl)
	http.ServeContent(w, r, path, info.ModTime(), file)
	return true
}
