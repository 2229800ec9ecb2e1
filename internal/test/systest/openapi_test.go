package systest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestTheOpenAPICheckIsStrict(t *testing.T) {
	d, err := parseDocument([]byte(`{
		"paths": {"/api/bots/{id}": {"get": {"responses": {
			"200": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Bot"}}}}}}}},
		"components": {"schemas": {
			"Bot": {"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path        string
		status      int
		body, fault string
	}{
		{"/api/bots/a", 200, `{"id":"a"}`, ""},
		{"/api/bots/a", 200, `{"id":1}`, "type"},
		{"/api/bots/a", 200, `{}`, "required"},
		{"/api/bots/a", 200, `{"id":"a","secret":"b"}`, "secret"},
		{"/api/bots/a", 201, `{"id":"a"}`, "status"},
		{"/api/bots/a/b", 200, `{"id":"a"}`, "route"},
	} {
		err := d.check(&http.Response{
			Request:    httptest.NewRequest(http.MethodGet, c.path, nil),
			StatusCode: c.status,
			Header:     http.Header{"Content-Type": {"application/json; charset=utf-8"}},
		}, []byte(c.body))
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
