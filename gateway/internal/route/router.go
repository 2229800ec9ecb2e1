package route

import (
	"net/http"

	"github.com/gorilla/mux"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/rpc"
)

// A Table is the routes of one listener, and what holds for all of them.
type Table struct {
	Routes []Route
	// Admit refuses a request, or passes it on with its principal. It guards each route that is not open to anyone.
	Admit func(httpio.Handler) httpio.Handler
	// AdmitOpen, if set, does the same for each route that is.
	AdmitOpen func(httpio.Handler) httpio.Handler
	// Unmatched answers a request that has no route. allowed are the methods under which its path has one.
	Unmatched func(w http.ResponseWriter, r *http.Request, allowed []string) error
	// Failed, if set, sees each error that a route gives to an admitted request.
	Failed func(*http.Request, Route, error)
	// AnswersHead has each GET route answer HEAD too.
	AnswersHead bool
	// SpoolDir is where uploads are kept while their request lasts.
	SpoolDir string
	// Repeats, if set, lets every write have an idempotency key.
	Repeats *Repeats
	// Names, if set, lets requests have names in place of ids.
	Names Names
}

// Handler serves the table. It goes behind httpio.Guard, which refuses the paths that would need cleaning.
func (t Table) Handler() httpio.Handler {
	router := mux.NewRouter()
	for _, route := range t.Routes {
		methods := []string{route.method()}
		if t.AnswersHead && route.method() == http.MethodGet {
			methods = append(methods, http.MethodHead)
		}
		router.Path(route.path()).Methods(methods...).Handler(t.handlerOf(route))
	}
	return func(w http.ResponseWriter, r *http.Request) error {
		var match mux.RouteMatch
		if !router.Match(r, &match) {
			return t.Unmatched(w, r, methodsFor(router, r))
		}
		for name, value := range match.Vars {
			r.SetPathValue(name, value)
		}
		return match.Handler.(httpio.Handler)(w, r)
	}
}

func (t Table) handlerOf(route Route) httpio.Handler {
	if route.names == nil {
		route.names = t.Names
	}
	return func(w http.ResponseWriter, r *http.Request) error {
		serve := func(w http.ResponseWriter, admitted *http.Request) error {
			x, err := t.Repeats.identify(exchange{w: w, r: admitted, route: route, spoolDir: t.SpoolDir})
			r = x.r // The log names its principal and its id.
			if err == nil {
				err = route.serve(x)
			}
			if err != nil && t.Failed != nil {
				t.Failed(r, route, err)
			}
			return err
		}
		if !route.open {
			serve = t.Admit(serve)
		} else if t.AdmitOpen != nil {
			serve = t.AdmitOpen(serve)
		}
		err := serve(w, r)
		logOutcome(r, route, err)
		return err
	}
}

// logOutcome logs writes and refusals. It gives the route's pattern and the fault's code, and never the
// path or the fault's sentence: those can hold a join code, or the user's words.
func logOutcome(r *http.Request, route Route, err error) {
	facts := []any{"route", route.Pattern}
	if account := rpc.PrincipalOf(r.Context()).AccountID; account != "" {
		facts = append(facts, "account", account)
	}
	if refusal, isFault := fault.As(err); isFault {
		rpc.LogOutcome(r.Context(), "request refused", append(facts, "code", refusal.Code)...)
	} else if err == nil && route.method() != http.MethodGet {
		rpc.LogOutcome(r.Context(), "request", facts...)
	}
}

// methodsFor lists the methods under which the request's path has a route.
func methodsFor(router *mux.Router, r *http.Request) (methods []string) {
	for _, method := range []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"} {
		if router.Match(&http.Request{Method: method, URL: r.URL}, new(mux.RouteMatch)) {
			methods = append(methods, method)
		}
	}
	return methods
}
