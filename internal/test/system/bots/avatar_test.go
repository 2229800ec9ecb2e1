package bots_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"testing"

	"bellteam/internal/test/systest"
)

func TestAvatarsAreServedByVersion(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")

	for _, holder := range []struct{ path, list, row string }{
		{bot.Path, "/api/bots", "bots.0"},
		{"/api/owner", "/api/owner", "owner"},
	} {
		url := holder.path + "/avatar"
		// The Apple apps fail their whole refresh if this error has a message.
		s.Do("GET "+url, nil).Has(404).Is(`{"error":"AVATAR_NOT_FOUND", "message":"<absent>"}`)

		previous := "none"
		for _, picture := range []systest.Picture{systest.PNG(1), systest.JPEG(2)} {
			version := fmt.Sprintf("%x", sha256.Sum256([]byte(picture.DataURL())))[:16]
			s.Do("PATCH "+holder.path, systest.Object{"avatar": picture.DataURL()}).Has(200)

			s.Get(holder.list).At(holder.row).Is(`{"avatar":%q, "avatarVersion":%q}`, picture.DataURL(), version)
			s.Get(holder.list+"?avatar=omit").At(holder.row).Is(`{"avatar":"", "avatarVersion":%q}`, version)

			current := s.Do("GET "+url+"?v="+version, nil, `If-None-Match: "`+previous+`"`)
			current.HasHeaders("Content-Type: "+picture.MIME, `ETag: "`+version+`"`, "Cache-Control: private, max-age=31536000, immutable")
			if !bytes.Equal(current.Has(200).Raw, picture.Data) {
				t.Errorf("%s is not the picture that was set", url)
			}
			s.Do("GET "+url+"?v="+previous, nil).HasHeaders("Cache-Control: private, no-cache")
			s.Do("GET "+url, nil, `If-None-Match: "`+version+`"`).Has(304)
			previous = version
		}

		s.Do("PATCH "+holder.path, `{"avatar":""}`).Has(200)
		s.Get(holder.list).At(holder.row).Is(`{"avatar":"", "avatarVersion":""}`)
		s.Do("GET "+url, nil).Has(404)
	}
}
