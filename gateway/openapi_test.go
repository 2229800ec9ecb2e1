package gateway

import (
	"bytes"
	"context"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"google.golang.org/grpc"

	"bellteam/gateway/internal/access"
	"bellteam/gateway/internal/owner"
	"bellteam/gateway/internal/public"
)

//go:generate go test -run TestCommittedDocumentsAreCurrent -update

var update = flag.Bool("update", false, "write the OpenAPI documents in docs/")

// acceptsAnyKey is a roomd that answers every call with an empty success.
type acceptsAnyKey struct{ grpc.ClientConnInterface }

func (acceptsAnyKey) Invoke(context.Context, string, any, any, ...grpc.CallOption) error { return nil }

func (acceptsAnyKey) NewStream(ctx context.Context, _ *grpc.StreamDesc, _ string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestCommittedDocumentsAreCurrent(t *testing.T) {
	for _, document := range []struct {
		file, path string
		door       http.Handler
	}{
		{"../docs/openapi.json", "/api/openapi.json", owner.New(owner.Config{Monitor: new(access.Monitor)})},
		{"../docs/openapi-public.json", "/openapi.json", public.New(public.Config{Roomd: acceptsAnyKey{}, Stopping: t.Context()})},
	} {
		r, w := httptest.NewRequest(http.MethodGet, "http://localhost"+document.path, nil), httptest.NewRecorder()
		r.RemoteAddr = "127.0.0.1:5"
		document.door.ServeHTTP(w, r)
		if w.Code != http.StatusOK {
			t.Fatalf("%s answered %d %s", document.path, w.Code, w.Body)
		}
		if *update {
			if err := os.WriteFile(document.file, w.Body.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if committed, _ := os.ReadFile(document.file); !bytes.Equal(committed, w.Body.Bytes()) {
			t.Errorf("%s is stale: run `make generate`", document.file)
		}
	}
}
