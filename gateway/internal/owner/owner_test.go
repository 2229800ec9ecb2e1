package owner

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"bellteam/gateway/internal/access"
	"bellteam/gateway/internal/pairing"
	"bellteam/gateway/internal/route"
	"bellteam/internal/credential"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/cloudtest"
	"bellteam/internal/test/expect"
)

// behind is what a request meets once it is past the door.
var behind = fault.Conflict("GOT_IN", "The request reached what is behind the route.")

var variablePattern = regexp.MustCompile(`\{[^}]*\}`)

type tripwire struct{ grpc.ClientConnInterface }

func (tripwire) Invoke(context.Context, string, any, any, ...grpc.CallOption) error { return behind }

func (tripwire) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, behind
}

type door struct {
	http.Handler
	routes []route.Route
}

func newDoor(t *testing.T, changes ...func(*Config)) door {
	trip := func(http.ResponseWriter, *http.Request) error { return behind }
	root := layout.Root(t.TempDir())
	expect.NoError(t, os.MkdirAll(root.ThisRun(), 0o700))
	policy, monitor := access.Policy{Credentials: credential.In(root)}, &access.Monitor{Credentials: credential.In(root)}
	config := Config{
		Root: root, Access: policy, Monitor: monitor, Pairing: &pairing.Service{Policy: policy, Monitor: monitor},
		Deliverd: tripwire{}, Roomd: tripwire{}, Schedulerd: tripwire{}, Notifyd: tripwire{}, Supervisor: tripwire{},
		Stopping: t.Context(), Events: trip, WebApp: trip,
	}
	for _, change := range changes {
		change(&config)
	}
	return door{New(config), newAPI(config).routes()}
}

// knock sends a local request, with the changes made to it, and gives the status and the code.
func (d door) knock(t *testing.T, pattern string, changes ...func(*http.Request)) (*httptest.ResponseRecorder, string) {
	t.Helper()
	method, path, _ := strings.Cut(variablePattern.ReplaceAllString(pattern, "1"), " ")
	r := httptest.NewRequest(method, path, strings.NewReader("{}"))
	r.RemoteAddr, r.Host = "127.0.0.1:5", "localhost:4180"
	r.Header.Set("Content-Type", route.JSON)
	for _, change := range changes {
		change(r)
	}
	w := httptest.NewRecorder()
	d.ServeHTTP(w, r)
	var answer struct{ Error, Message string }
	if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil || (answer.Error != "" && answer.Message == "") {
		t.Errorf("%s answered %d %.200s, want JSON, with a sentence if it is an error", pattern, w.Code, w.Body)
	}
	if w.Header().Get(httpio.RequestHeader) == "" {
		t.Errorf("%s got no request id", pattern)
	}
	return w, answer.Error
}

func withHeader(name, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

var strangers = map[string]func(*http.Request){
	"the internet":   func(r *http.Request) { r.RemoteAddr = "198.51.100.7:5" },
	"a rebound name": func(r *http.Request) { r.Host = "rebound.example" },
	"a tunnel":       withHeader("Cf-Ray", "1"),
	"a proxy":        withHeader("X-Forwarded-For", "127.0.0.1"),
}

// trusting keeps a door open to loopback after a request has ended its first run.
func trusting(config *Config) {
	config.Access.OwnerFrom = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
}

func TestEveryRouteButTwoIsForTheOwnerAlone(t *testing.T) {
	d := newDoor(t, trusting)
	withAccess := newDoor(t, func(config *Config) { config.Access.Tokens = &access.Tokens{Settings: cloudtest.AccessOn(t)} })
	patterns := []string{"GET /", "GET /bots/x", "GET /api/unknown", "DELETE /api/session"}
	for _, row := range d.routes {
		patterns = append(patterns, row.Pattern)
	}
	for _, pattern := range patterns {
		if _, code := d.knock(t, pattern); code == "NOT_LOCAL" || code == fault.CodeInternal {
			t.Errorf("%s gave the owner %s", pattern, code)
		}
		open := slices.Contains([]string{"GET /healthz", "GET /api/session"}, pattern)
		for name, stranger := range strangers {
			if w, code := d.knock(t, pattern, stranger); open == (w.Code == http.StatusForbidden && code == "NOT_LOCAL") {
				t.Errorf("%s from %s gave %d %s", pattern, name, w.Code, code)
			}
			if w, code := withAccess.knock(t, pattern, stranger); open == (w.Code == http.StatusUnauthorized && code == "UNAUTHORIZED") {
				t.Errorf("%s from %s, with Access on, gave %d %s", pattern, name, w.Code, code)
			}
		}
	}
}

func TestAnUnpairedDeviceGetsOnlyThePageAndTheWayToPair(t *testing.T) {
	d := newDoor(t, func(config *Config) { expect.NoError(t, os.MkdirAll(config.Root.Bot("bot-1"), 0o700)) })
	open := []string{"GET /healthz", "GET /api/session", "POST /api/pairing", "GET /api/pairing"}
	for _, row := range d.routes {
		w, code := d.knock(t, row.Pattern)
		if refused := w.Code == http.StatusUnauthorized && code == "PAIRING_REQUIRED"; refused == slices.Contains(open, row.Pattern) {
			t.Errorf("%s gave %d %s", row.Pattern, w.Code, code)
		}
	}
	if _, code := d.knock(t, "GET /bots/x"); code != behind.Code {
		t.Errorf("the page gave %s", code)
	}
}

func TestAStrangerLearnsNoMoreThanAState(t *testing.T) {
	d := newDoor(t)
	if w, _ := d.knock(t, "GET /api/session", strangers["a tunnel"]); w.Body.String() != `{"authenticated":false,"authMode":"local"}` {
		t.Errorf("the session is %s", w.Body)
	}
	if w, code := d.knock(t, "GET /healthz", strangers["a tunnel"]); code != "DAEMON_UNHEALTHY" || strings.Contains(w.Body.String(), behind.Message) {
		t.Errorf("the health is %s", w.Body)
	}
}

func TestEveryWriteIsRefusedToAnotherOrigin(t *testing.T) {
	d := newDoor(t, trusting)
	for _, row := range d.routes {
		if strings.HasPrefix(row.Pattern, "GET ") {
			continue
		}
		// No tripwire is behind the routes that gateway answers by itself.
		isOwn := slices.ContainsFunc(new(api).pairingRoutes(), func(own route.Route) bool { return own.Pattern == row.Pattern })
		for header, want := range map[[2]string]string{
			{"Origin", "http://localhost:4180"}: behind.Code,
			{"Sec-Fetch-Site", "same-origin"}:   behind.Code,
			{"Origin", "http://localhost:3000"}: "CROSS_ORIGIN_REFUSED",
			{"Origin", "null"}:                  "CROSS_ORIGIN_REFUSED",
			{"Sec-Fetch-Site", "same-site"}:     "CROSS_ORIGIN_REFUSED",
			{"Sec-Fetch-Site", "cross-site"}:    "CROSS_ORIGIN_REFUSED",
		} {
			_, code := d.knock(t, row.Pattern, withHeader(header[0], header[1]))
			if isOwn && code != "CROSS_ORIGIN_REFUSED" {
				code = behind.Code
			}
			if code != want {
				t.Errorf("%s with %s gave %s, want %s", row.Pattern, header, code, want)
			}
		}
	}
}

func TestNoIDLeadsElsewhere(t *testing.T) {
	d := newDoor(t)
	for _, row := range d.routes {
		for _, id := range []string{"..", ".", "%2e%2E", "a%2Fb", "..%2f..%2fowner", "%ff"} {
			pattern := variablePattern.ReplaceAllString(row.Pattern, id)
			if pattern == row.Pattern {
				break
			}
			if w, code := d.knock(t, pattern); w.Code != http.StatusBadRequest {
				t.Errorf("%s gave %d %s", pattern, w.Code, code)
			}
		}
	}
}

func TestEveryBodyHasALimitThatIsCheckedBeforeReading(t *testing.T) {
	d := newDoor(t)
	for _, row := range d.routes {
		if len(row.BodyFields()) == 0 {
			continue
		}
		if _, code := d.knock(t, row.Pattern, func(r *http.Request) { r.ContentLength = maxSendBytes + 1 }); code != "REQUEST_TOO_LARGE" {
			t.Errorf("%s gave %s", row.Pattern, code)
		}
	}
}

func TestAnUnknownRouteOrMethodGetsItsCode(t *testing.T) {
	d := newDoor(t)
	for pattern, want := range map[string]string{
		"GET /api": "NOT_FOUND", "GET /api/bots/": "NOT_FOUND", "POST /api//bots": "NOT_FOUND",
		"POST /healthz": "METHOD_NOT_ALLOWED", "GET /api/bots/x/restart": "METHOD_NOT_ALLOWED",
		"GET /api/bots/x/messages?limit=ten": "PARAMETER_INVALID",
	} {
		if _, code := d.knock(t, pattern); code != want {
			t.Errorf("%s gave %s, want %s", pattern, code, want)
		}
	}
	if w, _ := d.knock(t, "PUT /api/bots/x"); w.Header().Get("Allow") != "GET, HEAD, PATCH, DELETE" {
		t.Errorf("a bot allows %q", w.Header().Get("Allow"))
	}
}
