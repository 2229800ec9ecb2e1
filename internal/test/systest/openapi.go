package systest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/testenv"
)

// A document is the OpenAPI description that the server gives of itself.
type document struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct {
		Schemas   map[string]any
		Responses map[string]documentedResponse
	}

	schemas sync.Map // *jsonschema.Resolved, by the JSON of the schema
}

type documentedResponse struct {
	Ref     string `json:"$ref"`
	Content map[string]struct{ Schema json.RawMessage }
}

// All servers of one run are the same program, so its document is read once.
var served struct {
	sync.Mutex
	document *document
}

func (s *Server) document() *document {
	s.tb.Helper()
	served.Lock()
	defer served.Unlock()
	if served.document == nil {
		response, err := client.Do(s.Request("GET /api/openapi.json", nil))
		expect.NoError(s.tb, err)
		defer response.Body.Close()
		raw, err := io.ReadAll(response.Body)
		expect.NoError(s.tb, err)
		if response.StatusCode != http.StatusOK {
			s.tb.Fatalf("GET /api/openapi.json answered %s: %s", response.Status, raw)
		}
		served.document, err = parseDocument(raw)
		expect.NoError(s.tb, err)
	}
	return served.document
}

// publicDocument is read from docs/, where gateway's tests keep it current. Fetching it would count as a use of a key.
var publicDocument = sync.OnceValues(func() (*document, error) {
	root, err := testenv.Checkout()
	if err != nil {
		return nil, err
	}
	raw, err := os.ReadFile(filepath.Join(root, "docs", "openapi-public.json"))
	if err != nil {
		return nil, err
	}
	return parseDocument(raw)
})

func parseDocument(raw []byte) (*document, error) {
	// Each schema is compiled by itself, with the components as its definitions.
	text := strings.ReplaceAll(string(raw), `"#/components/schemas/`, `"#/$defs/`)
	d := new(document)
	if err := json.Unmarshal([]byte(text), d); err != nil {
		return nil, fmt.Errorf("read the OpenAPI document: %w", err)
	}
	for _, schema := range d.Components.Schemas {
		forbidOtherKeys(schema)
	}
	return d, nil
}

// forbidOtherKeys makes the check strict. The document itself leaves room for new keys, as clients must.
func forbidOtherKeys(value any) {
	schema, ok := value.(map[string]any)
	if !ok {
		return
	}
	if properties, ok := schema["properties"].(map[string]any); ok {
		if _, said := schema["additionalProperties"]; !said {
			schema["additionalProperties"] = false
		}
		for _, property := range properties {
			forbidOtherKeys(property)
		}
	}
	forbidOtherKeys(schema["items"])
	for _, keyword := range []string{"anyOf", "oneOf"} {
		choices, _ := schema[keyword].([]any)
		for _, choice := range choices {
			forbidOtherKeys(choice)
		}
	}
}

// check returns what the document does not allow of a response.
func (d *document) check(response *http.Response, body []byte) error {
	request, failed := response.Request, response.StatusCode >= http.StatusBadRequest
	operation := d.operation(request.Method, request.URL.EscapedPath())
	if operation == nil {
		// The diagnostics' admin API is on another listener.
		if strings.HasPrefix(request.URL.Path, "/api/") && !strings.HasPrefix(request.URL.Path, "/api/admin/") && !failed {
			return errors.New("it has no such route")
		}
		return nil // a file of the web app, or the refusal of an unknown route
	}
	var documented struct{ Responses map[string]documentedResponse }
	if err := json.Unmarshal(operation, &documented); err != nil {
		return err
	}
	want, ok := documented.Responses[strconv.Itoa(response.StatusCode)]
	if !ok && failed {
		want, ok = documented.Responses["default"]
	}
	if !ok {
		return errors.New("it has no such status for this route")
	}
	if want.Ref != "" {
		want = d.Components.Responses[path.Base(want.Ref)]
	}
	if len(want.Content) == 0 && len(body) == 0 {
		return nil
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	for pattern, content := range want.Content {
		if matches, _ := path.Match(pattern, mediaType); matches && mediaType == "application/json" {
			return d.validate(content.Schema, body)
		} else if matches {
			return nil
		}
	}
	return fmt.Errorf("it has no %q content for this status", mediaType)
}

// operation finds a route. Of two that fit, the one with fewer parameters wins.
func (d *document) operation(method, requested string) json.RawMessage {
	var best json.RawMessage
	fewest := len(requested)
	for template, operations := range d.Paths {
		segments := strings.Split(template, "/")
		for i, segment := range segments {
			if strings.HasPrefix(segment, "{") {
				segments[i] = "*"
			}
		}
		matches, _ := path.Match(strings.Join(segments, "/"), requested)
		operation, parameters := operations[strings.ToLower(method)], strings.Count(template, "{")
		if matches && operation != nil && parameters < fewest {
			best, fewest = operation, parameters
		}
	}
	return best
}

func (d *document) validate(schema json.RawMessage, body []byte) error {
	compiled, ok := d.schemas.Load(string(schema))
	if !ok {
		resolved, err := d.compile(schema)
		if err != nil {
			return fmt.Errorf("its schema %s: %w", schema, err)
		}
		compiled, _ = d.schemas.LoadOrStore(string(schema), resolved)
	}
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
		return err
	}
	return compiled.(*jsonschema.Resolved).Validate(value)
}

func (d *document) compile(raw json.RawMessage) (*jsonschema.Resolved, error) {
	var root map[string]any
	if err := json.Unmarshal(raw, &root); err != nil {
		return nil, err
	}
	forbidOtherKeys(root)
	root["$defs"] = d.Components.Schemas
	whole, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(whole, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}
