package api

import (
	"net/http"
	"strings"
	"sync"

	"github.com/gorilla/mux"
)

// addRoute compiles a path's pattern only when a request first comes near it. All the patterns
// together would take 1 MiB, and most servers never use most of them.
func addRoute(router *mux.Router, path string, handler http.Handler, methods ...string) {
	start, _, _ := strings.Cut(path, "{")
	end := path[strings.LastIndex(path, "}")+1:]
	compiled := sync.OnceValue(func() *mux.Route { return mux.NewRouter().Path(path).Methods(methods...).Handler(handler) })
	router.MatcherFunc(func(r *http.Request, match *mux.RouteMatch) bool {
		return strings.HasPrefix(r.URL.Path, start) && strings.HasSuffix(r.URL.Path, end) && compiled().Match(r, match)
	})
}

// methodsFor lists the methods under which the request's path has a route.
func methodsFor(router *mux.Router, r *http.Request) (methods []string) {
	for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		var match mux.RouteMatch
		if router.Match(&http.Request{Method: method, URL: r.URL}, &match) && match.MatchErr == nil {
			methods = append(methods, method)
		}
	}
	return methods
}
