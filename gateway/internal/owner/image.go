package owner

import (
	"encoding/base64"
	"net/http"
	"path/filepath"
	"regexp"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/shared"
	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

const imageType = "image/*"

var (
	avatarParam  = route.Query("avatar", "`omit` leaves the data URL empty; `avatarVersion` still says whether there is one.")
	versionParam = route.Query("v", "The `avatarVersion`. With it, the answer may be cached for good.")
)

func (a *api) imageRoutes() []route.Route {
	return []route.Route{
		route.Write("GET /api/bots/{botId}/avatar", a.serveBotAvatar).
			Doc("Read a bot's avatar.").
			Params(versionParam, route.IfNoneMatch).
			ReturnsMedia(imageType),
		route.Write("GET /api/owner/avatar", a.serveOwnerAvatar).
			Doc("Read the owner's avatar.").
			Params(versionParam, route.IfNoneMatch).
			ReturnsMedia(imageType),
		route.Call("GET /api/bots/{botId}/character-sheet", a.bots.ListCharacterSheets).
			Doc("List a bot's character sheets."),
		route.Raw("GET /api/bots/{botId}/character-sheet/{file}", a.serveCharacterSheet).
			Doc("Read a character sheet.").
			ReturnsMedia(imageType),
		route.Raw("GET /api/message-images/{owner}/{file}", a.serveMessageImage).
			Doc("Read an image of a message, at one of its `image_urls`.").
			ReturnsMedia(imageType),
	}
}

func omitsAvatar(r *http.Request) bool { return r.URL.Query().Get(avatarParam.Name) == "omit" }

func dataURL(avatar *pb.Avatar) string {
	if avatar == nil {
		return ""
	}
	return "data:" + avatar.GetMime() + ";base64," + base64.StdEncoding.EncodeToString(avatar.GetData())
}

func (a *api) serveBotAvatar(w http.ResponseWriter, r *http.Request, request *pb.GetBotAvatarRequest) error {
	found, err := a.bots.GetBotAvatar(r.Context(), request)
	return httpio.ServeAvatar(w, r, found.GetAvatar(), err)
}

func (a *api) serveOwnerAvatar(w http.ResponseWriter, r *http.Request, request *pb.GetOwnerAvatarRequest) error {
	found, err := a.owner.GetOwnerAvatar(r.Context(), request)
	return httpio.ServeAvatar(w, r, found.GetAvatar(), err)
}

var (
	isAssetOwner = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,127}$`).MatchString
	isAssetFile  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,127}\.(png|jpg|webp|gif)$`).MatchString
)

func (a *api) serveMessageImage(w http.ResponseWriter, r *http.Request) error {
	owner, name := r.PathValue("owner"), r.PathValue("file")
	if !isAssetOwner(owner) || !isAssetFile(name) {
		return fault.Invalid("IMAGE_ASSET_INVALID", "That is not the name of a stored image. Use one of the message's image_urls.")
	}
	if !servePlainFile(w, r, filepath.Join(a.Root.Assets(owner), name), httpio.CacheForever) {
		return fault.NotFound("IMAGE_ASSET_NOT_FOUND", "The image is not on the server. Its bot may have been deleted.")
	}
	return nil
}

func (a *api) serveCharacterSheet(w http.ResponseWriter, r *http.Request) error {
	id, name := r.PathValue("botId"), r.PathValue("file")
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
	file, info, err := shared.OpenPlain(path)
	if err != nil {
		return false
	}
	defer file.Close()
	w.Header().Set("Cache-Control", cacheControl)
	http.ServeContent(w, r, path, info.ModTime(), file)
	return true
}
