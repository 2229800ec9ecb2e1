// Package joinpage is the page behind a join link. It never looks the code up, so it is the same for a
// live code and a dead one, and tells nothing of any room.
package joinpage

import (
	_ "embed"
	"html"
	"io"
	"net/http"
	"strings"

	"bellteam/internal/content/joincode"
	"bellteam/internal/fault"
)

//go:embed page.html
var page string

// Serve answers in English or Japanese, as the browser wishes. guestURL is where clients connect.
func Serve(w http.ResponseWriter, r *http.Request, code, guestURL string) error {
	if code = joincode.Tidy(code); !joincode.IsWellFormed(code) {
		return fault.NotFound("NOT_FOUND", "This is no join link. A code looks like BELL-XXXX-XX-ROLE.")
	}
	language := "en"
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Accept-Language")), "ja") {
		language = "ja"
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Robots-Tag", "noindex")
	_, _ = io.WriteString(w, strings.NewReplacer("$LANGUAGE", language, "$CODE", code, "$URL", html.EscapeString(guestURL)).Replace(page))
	return nil
}
