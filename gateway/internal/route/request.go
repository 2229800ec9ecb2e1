package route

import (
	"io"
	"net/http"
	"slices"

	"google.golang.org/protobuf/proto"

	"bellteam/gateway/internal/spool"
	"bellteam/internal/network/httpio"
	"bellteam/internal/wire"
)

// An exchange is one request to a route.
type exchange struct {
	w        http.ResponseWriter
	r        *http.Request
	route    Route
	spoolDir string
	// repeats is set for a write that has an idempotency key.
	repeats *Repeats
}

func (x exchange) readBody(request proto.Message, uploads *spool.Batch) error {
	fields := x.route.BodyFields()
	if len(fields) == 0 {
		return nil
	}
	decoder := wire.Decoder{Bounded: true, Visit: uploads.Take, Accepts: func(key string) bool {
		// A client may send back all that it has read, the id included. The path is read afterwards, and wins.
		inPath := slices.ContainsFunc(x.route.variables(), func(v variable) bool { return v.key == key })
		return inPath && x.r.Method != http.MethodPatch ||
			slices.ContainsFunc(fields, func(field wire.Field) bool { return field.JSONName() == key })
	}}
	return httpio.ReadBody(x.r, x.route.maxBody, func(body io.Reader) error {
		if boundary, isForm := formBoundary(x.r); isForm && x.route.takesForm {
			return readForm(body, boundary, decoder, request, uploads)
		}
		return decoder.Decode(body, request)
	})
}

func (x exchange) readURL(request proto.Message) error {
	for _, v := range x.route.variables() {
		if err := wire.Set(request, v.key, x.r.PathValue(v.name)); err != nil {
			return err
		}
	}
	query := x.r.URL.Query()
	for _, p := range x.route.params {
		if _, isField := wire.FieldByKey(x.route.request, p.Name); isField && query.Get(p.Name) != "" {
			if err := wire.Set(request, p.Name, query.Get(p.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// BodyFields are the fields of the request that the URL leaves to the body. A route with none reads no body.
func (r Route) BodyFields() []wire.Field {
	if r.request == nil || r.method() == http.MethodGet || r.method() == http.MethodDelete {
		return nil
	}
	variables := r.variables()
	return slices.DeleteFunc(slices.Clone(wire.Fields(r.request)), func(field wire.Field) bool {
		inQuery := func(p Param) bool { return p.In == "query" && p.Name == field.JSONName() }
		inPath := func(v variable) bool {
			// A path that fills one field of a oneof has settled the others too.
			filled, isField := wire.FieldByKey(r.request, v.key)
			oneof := field.ContainingOneof()
			return v.key == field.JSONName() || (isField && oneof != nil && oneof == filled.ContainingOneof())
		}
		return slices.ContainsFunc(r.params, inQuery) || slices.ContainsFunc(variables, inPath)
	})
}
