package public

import (
	_ "embed"
	"html"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"bellteam/gateway/internal/route"
	"bellteam/internal/content/joincode"
	"bellteam/internal/fault"
	"bellteam/web"
)

var (
	//go:embed join.html
	joinPage string
	//go:embed team.html
	teamPage string
)

func (a *api) pageRoutes() []route.Route {
	return []route.Route{
		route.Raw("GET /j/{code}", a.serveJoinPage).
			Doc("Read the page behind a join link.").
			ReturnsMedia("text/html").
			OpenToAnyone(),
		route.Raw("GET /team", serveTeamPage).
			Doc("Read the page on which a person uses their teams.").
			ReturnsMedia("text/html").
			OpenToAnyone(),
		route.Raw("GET /team.js", serveTeamScript).
			Doc("Read that page's script.").
			ReturnsMedia("text/javascript").
			OpenToAnyone(),
	}
}

// serveJoinPage never looks the code up. So the page is the same for a live code and a dead one, and
// tells nothing of any room.
func (a *api) serveJoinPage(w http.ResponseWriter, r *http.Request) error {
	code := joincode.Tidy(r.PathValue("code"))
	if !joincode.IsWellFormed(code) {
		return fault.NotFound("NOT_FOUND", "This is no join link. A code looks like BELL-XXXX-XX-ROLE.")
	}
	language := "en"
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Accept-Language")), "ja") {
		language = "ja"
	}
	blanks := strings.NewReplacer("$LANGUAGE", language, "$CODE", code, "$URL", html.EscapeString(a.URL))
	return servePage(w, "style-src 'unsafe-inline'", blanks.Replace(joinPage))
}

// serveTeamPage gives everyone the same page. All that it shows comes from routes that need a key.
func serveTeamPage(w http.ResponseWriter, _ *http.Request) error {
	return servePage(w, "script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; form-action 'none'", teamPage)
}

// serveTeamScript gives what is built from web/src/team.
func serveTeamScript(w http.ResponseWriter, _ *http.Request) error {
	script, err := fs.ReadFile(web.Files, "team.js")
	if err != nil {
		return err
	}
	return serveText(w, "text/javascript", string(script))
}

// servePage takes the directives that the page needs in its Content-Security-Policy.
func servePage(w http.ResponseWriter, directives, page string) error {
	w.Header().Set("Content-Security-Policy", "default-src 'none'; "+directives+"; frame-ancestors 'none'")
	w.Header().Set("X-Robots-Tag", "noindex")
	return serveText(w, "text/html", page)
}

func serveText(w http.ResponseWriter, mediaType, text string) error {
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, text)
	return nil
}
