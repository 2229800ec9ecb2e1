// Package argument turns a tool's list of arguments into its schema, and a call into its request.
// The bots' tools and the guests' share it.
package argument

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"bellteam/internal/fault"
	"bellteam/internal/wire"
)

// CodeInvalid is the fault for an argument that is unknown or missing.
const CodeInvalid = "TOOL_ARGUMENT_INVALID"

// An Arg is a field of a tool's request that its caller may set.
type Arg struct {
	Name, Description string
	Required          bool
	schema            *jsonschema.Schema
}

// Required is an Arg that a call must give.
func Required(name, description string) Arg {
	return Arg{Name: name, Description: description, Required: true}
}

// Optional is an Arg that a call may leave out.
func Optional(name, description string) Arg { return Arg{Name: name, Description: description} }

// Shaped has a schema stand in for that of the field, where the field does not say enough.
func (a Arg) Shaped(schema *jsonschema.Schema) Arg {
	a.schema = schema
	return a
}

// Schema describes args, in their order.
func Schema(request protoreflect.MessageDescriptor, args []Arg) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, a := range args {
		field, ok := wire.FieldByKey(request, a.Name)
		if !ok {
			panic(fmt.Sprintf("%s has no field %s", request.Name(), a.Name))
		}
		property := wire.Schemas{}.Field(field)
		if a.schema != nil {
			property = a.schema.CloneSchemas()
		}
		property.Description = a.Description
		schema.Properties[a.Name], schema.PropertyOrder = property, append(schema.PropertyOrder, a.Name)
		if a.Required {
			schema.Required = append(schema.Required, a.Name)
		}
	}
	return schema
}

// Read fills request from a call's JSON. It refuses any key that is not among args.
func Read(request proto.Message, args []Arg, call []byte) error {
	given := map[string]bool{}
	decoder := wire.Decoder{UnknownKeyCode: CodeInvalid, Accepts: func(key string) bool {
		given[key] = true
		return slices.ContainsFunc(args, func(a Arg) bool { return a.Name == key })
	}}
	if len(call) > 0 && string(call) != "null" {
		if err := decoder.Decode(bytes.NewReader(call), request); err != nil {
			return err
		}
	}
	for _, a := range args {
		if a.Required && !given[a.Name] {
			return fault.Invalid(CodeInvalid, "%s is required.", a.Name)
		}
	}
	return nil
}
