package wire

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Schemas describes messages in JSON Schema. The zero value writes nested types out in place.
type Schemas struct {
	// Components, if not nil, collects messages and enums by name, and schemas refer to them as an
	// OpenAPI document does.
	Components map[string]*jsonschema.Schema
	// outer are the messages that hold the one being written out in place.
	outer []protoreflect.MessageDescriptor
}

// Output describes what Marshal writes of a message.
func (s Schemas) Output(message protoreflect.MessageDescriptor) *jsonschema.Schema {
	return s.named(message, func() *jsonschema.Schema {
		if slices.Contains(s.outer, message) {
			return &jsonschema.Schema{Type: "object"} // It holds itself, so writing it out would never end.
		}
		s.outer = append(slices.Clip(s.outer), message)
		object := s.object(Fields(message))
		for _, field := range Fields(message) {
			if !field.conditional && (field.Nullable || (!field.OmitEmpty && field.ContainingOneof() == nil)) {
				object.Required = append(object.Required, field.JSONName())
			}
		}
		return object
	})
}

// Input describes the given fields of a request, none of them required.
func (s Schemas) Input(message protoreflect.MessageDescriptor, fields []Field) *jsonschema.Schema {
	return s.named(message, func() *jsonschema.Schema { return s.object(fields) })
}

// Field describes one field's value.
func (s Schemas) Field(field Field) *jsonschema.Schema {
	var schema *jsonschema.Schema
	switch {
	case field.IsMap():
		schema = &jsonschema.Schema{Type: "object", AdditionalProperties: s.value(Field{FieldDescriptor: field.MapValue()})}
	case field.IsList():
		schema = &jsonschema.Schema{Type: "array", Items: s.value(field)}
	default:
		schema = s.value(field)
	}
	if field.Nullable {
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{schema, {Type: "null"}}}
	}
	return schema
}

func (s Schemas) object(fields []Field) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, field := range fields {
		object.Properties[field.JSONName()] = s.Field(field)
		object.PropertyOrder = append(object.PropertyOrder, field.JSONName())
	}
	return object
}

func (s Schemas) value(field Field) *jsonschema.Schema {
	switch field.Kind() {
	case protoreflect.StringKind:
		return &jsonschema.Schema{Type: "string"}
	case protoreflect.BytesKind:
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
	case protoreflect.BoolKind:
		return &jsonschema.Schema{Type: "boolean"}
	case protoreflect.Int32Kind, protoreflect.Int64Kind:
		return &jsonschema.Schema{Type: "integer"}
	case protoreflect.DoubleKind:
		return &jsonschema.Schema{Type: "number"}
	case protoreflect.EnumKind:
		return s.named(field.Enum(), func() *jsonschema.Schema {
			schema := &jsonschema.Schema{Type: "string"}
			for _, name := range EnumNames(field.Enum()) {
				schema.Enum = append(schema.Enum, name)
			}
			return schema
		})
	}
	if field.IsTime() {
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	}
	if field.Message().FullName() == jsonName {
		return &jsonschema.Schema{Description: "Any JSON."}
	}
	return s.Output(field.Message())
}

func (s Schemas) named(descriptor protoreflect.Descriptor, describe func() *jsonschema.Schema) *jsonschema.Schema {
	if s.Components == nil {
		return describe()
	}
	name := string(descriptor.Name())
	if _, known := s.Components[name]; !known {
		s.Components[name] = nil // Taken first, for a message that holds itself.
		s.Components[name] = describe()
	}
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}
