package public

import (
	"io/fs"
	"net/http"
	"strings"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/webapp"
	"bellteam/internal/network/httpio"
	"bellteam/web"
)

// withApp adds the people's app to a table. Its files are the same for everyone, and all that it shows
// comes from routes that need a credential.
//
// Some of the app's addresses, such as /rooms/ID, are also routes. A browser that opens one gets the
// app, and any other request gets the route.
func withApp(table route.Table) route.Table {
	serveApp := table.AdmitOpen(webapp.New(web.People))
	// The app tries a write again when its answer is lost.
	table.Repeats = new(route.Repeats)
	admit, unmatched := table.Admit, table.Unmatched
	table.Admit = func(next httpio.Handler) httpio.Handler {
		admitted := admit(next)
		return func(w http.ResponseWriter, r *http.Request) error {
			w.Header().Add("Vary", "Accept, Authorization")
			if asksForPage(r) {
				return serveApp(w, r)
			}
			return admitted(w, r)
		}
	}
	table.Unmatched = func(w http.ResponseWriter, r *http.Request, allowed []string) error {
		w.Header().Add("Vary", "Accept, Authorization")
		if asksForPage(r) || isAppFile(r.URL.Path) {
			return serveApp(w, r)
		}
		return unmatched(w, r, allowed)
	}
	return table
}

func asksForPage(r *http.Request) bool {
	return r.Method == http.MethodGet &&
		r.Header.Get("Authorization") == "" &&
		strings.HasPrefix(r.Header.Get("Accept"), "text/html") &&
		!strings.HasPrefix(r.URL.Path, "/api/")
}

func isAppFile(path string) bool {
	info, err := fs.Stat(web.People, strings.TrimPrefix(path, "/"))
	return err == nil && !info.IsDir()
}
