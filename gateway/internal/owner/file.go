package owner

import (
	"net/http"
	"path/filepath"
	"regexp"

	"bellteam/gateway/internal/route"
	"bellteam/internal/content/attachment"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
)

const downloadType = "application/octet-stream"

var isStoredFile = regexp.MustCompile(`^[0-9a-f-]{36}-\d+-[^/]+$`).MatchString

func (a *api) fileRoutes() []route.Route {
	return []route.Route{
		route.Raw("GET /api/message-files/{owner}/{file}/{name}", a.serveMessageFile).
			Doc("Download a file of a message, at its `url`.").
			ReturnsMedia(downloadType),
	}
}

// serveMessageFile never lets a browser show or run the file, whatever its name and content: on this
// origin a page could do all that the owner can.
func (a *api) serveMessageFile(w http.ResponseWriter, r *http.Request) error {
	owner, stored := r.PathValue("owner"), r.PathValue("file")
	if !isAssetOwner(owner) || !isStoredFile(stored) {
		return fault.Invalid("FILE_URL_INVALID", "That is not the address of a stored file. Use the url in the message's files.")
	}
	header := w.Header()
	header.Set("Content-Security-Policy", "sandbox; "+header.Get("Content-Security-Policy"))
	header.Set("Content-Type", downloadType)
	header.Set("Content-Disposition", httpio.Disposition("attachment", attachment.Name(r.PathValue("name"))))
	if !servePlainFile(w, r, filepath.Join(a.Root.Assets(owner), stored), httpio.CacheForever) {
		header.Del("Content-Disposition")
		return fault.NotFound("FILE_NOT_FOUND", "The file is not on the server. Its bot may have been deleted.")
	}
	return nil
}
