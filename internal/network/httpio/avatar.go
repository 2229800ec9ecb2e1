package httpio

import (
	"bytes"
	"net/http"
	"time"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// CodeAvatarNotFound is the fault for someone who has no avatar.
const CodeAvatarNotFound = "AVATAR_NOT_FOUND"

// CacheForever is the Cache-Control of an address whose content never changes.
const CacheForever = "private, max-age=31536000, immutable"

// ServeAvatar answers with the outcome of a call for an avatar. An address that names the avatar's
// version may be cached for good.
func ServeAvatar(w http.ResponseWriter, r *http.Request, avatar *pb.Avatar, err error) error {
	if fault.Is(err, CodeAvatarNotFound) {
		// The Apple apps fail their whole list refresh if this one has a sentence.
		return fault.NotFound(CodeAvatarNotFound, "")
	}
	if err != nil {
		return err
	}
	caching := "private, no-cache"
	if r.URL.Query().Get("v") == avatar.GetVersion() {
		caching = CacheForever
	}
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("Content-Type", avatar.GetMime())
	w.Header().Set("ETag", `"`+avatar.GetVersion()+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(avatar.GetData()))
	return nil
}
