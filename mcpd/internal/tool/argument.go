package tool

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/wire"
)

// codeInvalid is the fault for an argument that is unknown, missing or of the wrong type.
const codeInvalid = "TOOL_ARGUMENT_INVALID"

// An Arg is a field of a tool's request that its caller may set.
type Arg struct {
	Name, Description string
	Required          bool
	schema            *jsonschema.Schema
}

func Required(name, description string) Arg {
	return Arg{Name: name, Description: description, Required: true}
}

func Optional(name, description string) Arg { return Arg{Name: name, Description: description} }

// WithSchema replaces the schema of the field, where that does not say enough.
func (a Arg) WithSchema(schema *jsonschema.Schema) Arg {
	a.schema = schema
	return a
}

// Schema describes the arguments, in their order.
func (t Tool) Schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, a := range t.Arguments {
		field, ok := wire.FieldByKey(t.request.Descriptor(), a.Name)
		if !ok {
			panic(fmt.Sprintf("%s has no field %s", t.request.Descriptor().Name(), a.Name))
		}
		property := wire.Schemas{}.Field(field)
		if a.schema != nil {
			property = a.schema.CloneSchemas()
		}
		property.Description = a.Description
		schema.Properties[a.Name] = property
		schema.PropertyOrder = append(schema.PropertyOrder, a.Name)
		if a.Required {
			schema.Required = append(schema.Required, a.Name)
		}
	}
	if t.PagedList != "" {
		schema.Properties[Offset] = &jsonschema.Schema{Type: "integer"}
		schema.PropertyOrder = append(schema.PropertyOrder, Offset)
	}
	return schema
}

// Read makes the request from a call's JSON. botID is the calling bot's, if a bot calls.
func (t Tool) Read(call []byte, botID string) (proto.Message, error) {
	request := t.request.New().Interface()
	if t.forSelf {
		if err := wire.Set(request, "botId", botID); err != nil {
			return nil, err
		}
	}
	given := map[string]bool{}
	decoder := wire.Decoder{Bounded: true, UnknownKeyCode: codeInvalid, Accepts: func(key string) bool {
		given[key] = true
		return slices.ContainsFunc(t.Arguments, func(a Arg) bool { return a.Name == key })
	}}
	if len(call) > 0 && string(call) != "null" {
		err := decoder.Decode(bytes.NewReader(call), request)
		if fault.Is(err, wire.CodeInvalidJSON) {
			return nil, fault.Invalid(codeInvalid, "%s", fault.From(err).Message)
		} else if err != nil {
			return nil, err
		}
	}
	for _, a := range t.Arguments {
		if a.Required && !given[a.Name] {
			return nil, fault.Invalid(codeInvalid, "%s is required.", a.Name)
		}
	}
	return request, nil
}
