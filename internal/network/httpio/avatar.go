package httpio

import (
	"bytes"
	"net/http"

	pb "bellteam/proto/bellteam/v1"
)

// CacheForever is the Cache-Control of an address whose content never changes.
const CacheForever = "private, max-age=31536000, immutable"

// ServeAvatar answers with the outcome of a call for an avatar. An address that names the avatar's
// version may be cached for good.
func ServeAvatar(w http.ResponseWriter, r *http.Request, avatar *pb.Avatar, err error) error {
	if err != nil {
		return err
	}
	caching := "private, no-cache"
	if r.URL.Query().Get("v") == avatar.GetVersion() {
		caching = CacheForever
	}
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("Content-Type", avatar.GetMime())
	ServeTagged(w, r, avatar.GetVersion(), bytes.NewReader(avatar.GetData()))
	return nil
}
