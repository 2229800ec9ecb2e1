package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"bellteam/gateway/internal/events"
	"bellteam/internal/network/httpio"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

//go:generate go test -run TestCommittedDocumentIsCurrent -update

const (
	jsonType   = "application/json"
	imageType  = "image/*"
	streamType = "text/event-stream"
)

type object = map[string]any

func (a *api) serveDocument(w http.ResponseWriter, _ *http.Request) error {
	document, err := a.document()
	if err == nil {
		httpio.SetJSON(w)
		_, _ = w.Write(document)
	}
	return err
}

// document describes the route table in OpenAPI.
func (a *api) document() ([]byte, error) {
	schemas := wire.Schemas{Components: map[string]*jsonschema.Schema{}}
	paths := map[string]object{}
	for _, row := range a.routes() {
		if paths[row.path()] == nil {
			paths[row.path()] = object{}
		}
		paths[row.path()][strings.ToLower(row.method())] = row.operation(schemas)
	}
	failure := object{
		"description": "A code for programs, and a sentence for people.",
		"content":     object{jsonType: object{"schema": schemas.Output(new(pb.Fault).ProtoReflect().Descriptor())}},
	}
	document, err := json.MarshalIndent(struct {
		OpenAPI    string            `json:"openapi"`
		Info       object            `json:"info"`
		Paths      map[string]object `json:"paths"`
		Components object            `json:"components"`
	}{
		OpenAPI:    "3.1.0",
		Info:       object{"title": "BellTeam", "version": "1", "description": "The owner's API. Clients must ignore keys that they do not know."},
		Paths:      paths,
		Components: object{"schemas": schemas.Components, "responses": object{"Fault": failure}},
	}, "", "  ")
	return append(document, '\n'), err
}

func (r *route) operation(schemas wire.Schemas) object {
	status := cmp.Or(r.status, http.StatusOK)
	success := object{"description": http.StatusText(status)}
	if status != http.StatusNoContent {
		success["content"] = r.handler.content(schemas)
	}
	responses := object{
		strconv.Itoa(status): success,
		"default":            object{"$ref": "#/components/responses/Fault"},
	}
	if slices.Contains(r.params, ifNoneMatch) {
		responses["304"] = object{"description": http.StatusText(http.StatusNotModified)}
	}
	operation := object{"summary": r.summary, "responses": responses}
	if parameters := r.parameters(schemas); len(parameters) > 0 {
		operation["parameters"] = parameters
	}
	if fields := r.bodyFields(); len(fields) > 0 {
		body := schemas.Input(r.handler.request, fields)
		content := object{jsonType: object{"schema": body}}
		if r.form {
			content[formType] = object{"schema": formSchema(body)}
		}
		operation["requestBody"] = object{"required": true, "content": content}
	}
	if r.handler.bodyType != "" {
		operation["requestBody"] = object{"required": true, "content": object{r.handler.bodyType: object{}}}
	}
	return operation
}

func (r *route) parameters(schemas wire.Schemas) (parameters []object) {
	for _, v := range r.variables() {
		parameters = append(parameters, object{"in": "path", "name": v.name, "required": true, "schema": object{"type": "string"}})
	}
	for _, p := range r.params {
		schema := &jsonschema.Schema{Type: "string"}
		if r.handler.request != nil {
			if field, ok := wire.FieldByKey(r.handler.request, p.name); ok {
				schema = schemas.Field(field)
			}
		}
		parameters = append(parameters, object{"in": p.in, "name": p.name, "description": p.description, "schema": schema})
	}
	return parameters
}

func (h handler) content(schemas wire.Schemas) object {
	switch {
	case h.response != nil:
		return object{jsonType: object{"schema": schemas.Output(h.response)}}
	case h.mediaType == jsonType:
		return object{jsonType: object{"schema": object{"type": "object"}}}
	case h.mediaType == streamType:
		// OpenAPI 3.1 has no words for a stream's events.
		payloads := object{}
		for name, payload := range events.Payloads {
			payloads[name] = schemas.Output(payload.ProtoReflect().Descriptor())
		}
		return object{streamType: object{"schema": object{"type": "string"}, "x-events": payloads}}
	default:
		return object{h.mediaType: object{}}
	}
}
