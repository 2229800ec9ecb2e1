package webapp_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"bellteam/gateway/internal/webapp"
)

var app = webapp.New(fstest.MapFS{
	"index.html":           {Data: []byte("page")},
	"manifest.webmanifest": {Data: []byte("manifest")},
	"assets/app-1a2b.js":   {Data: []byte("script")},
})

func get(path string, header http.Header) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	r.Header = header
	app.ServeHTTP(w, r)
	return w
}

func TestTheAppsOwnPathsGetItsPage(t *testing.T) {
	for path, want := range map[string][3]string{
		"/":                     {"page", "text/html", "no-cache"},
		"/bots/bot-1":           {"page", "text/html", "no-cache"},
		"/manifest.webmanifest": {"manifest", "application/manifest+json", "no-cache"},
		"/assets/app-1a2b.js":   {"script", "text/javascript", "immutable"},
		"/assets/app-old.js":    {"NOT_FOUND", "application/json", "no-store"},
	} {
		w := get(path, http.Header{})
		for i, got := range []string{w.Body.String(), w.Header().Get("Content-Type"), w.Header().Get("Cache-Control")} {
			if !strings.Contains(got, want[i]) {
				t.Errorf("%s gave %q, want %q", path, got, want[i])
			}
		}
	}
}

func TestThePageRunsNothingInlineOrFromElsewhere(t *testing.T) {
	policy := get("/", http.Header{}).Header().Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'self'; img-src 'self' data: blob:;") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestFilesAreCompressedForThoseWhoAskAndNotSentTwice(t *testing.T) {
	compressed := get("/", http.Header{"Accept-Encoding": {"br, gzip;q=0.5"}})
	reader, err := gzip.NewReader(compressed.Body)
	if err != nil {
		t.Fatal(err)
	}
	if page, _ := io.ReadAll(reader); string(page) != "page" || compressed.Header().Get("Content-Encoding") != "gzip" {
		t.Errorf("got %q with %v", page, compressed.Header())
	}
	if w := get("/", http.Header{"Accept-Encoding": {"gzip;q=0"}}); w.Body.String() != "page" {
		t.Errorf("a client that refuses gzip got %q", w.Body)
	}
	if w := get("/", http.Header{"Accept-Encoding": {"gzip"}, "If-None-Match": {compressed.Header().Get("ETag")}}); w.Code != http.StatusNotModified {
		t.Errorf("a client with a copy got %d", w.Code)
	}
}
