package wire

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// Marshal writes a message as compact JSON, on one line.
func Marshal(message proto.Message) []byte {
	return Encoder{}.Marshal(message)
}

// Encoder writes messages as JSON. The zero value writes every key.
type Encoder struct {
	// Omit lists keys that are left out, at any depth.
	Omit []string
}

func (e Encoder) Marshal(message proto.Message) []byte {
	return e.appendObject(nil, message.ProtoReflect())
}

func (e Encoder) appendObject(out []byte, message protoreflect.Message) []byte {
	if held, ok := message.Interface().(*pb.Json); ok {
		return appendJSON(out, held)
	}
	out = append(out, '{')
	var stored, shown proto.Message // The message itself, or one that is inlined in it.
	for _, field := range Fields(message.Descriptor()) {
		holder := message
		for _, step := range field.inlinedBy {
			holder = holder.Get(step).Message()
		}
		if stored != holder.Interface() {
			stored, shown = holder.Interface(), completed(holder.Interface())
		}
		holder = shown.ProtoReflect()
		isSet := holder.Has(field.FieldDescriptor)
		if (!isSet && !field.AlwaysWritten()) || (field.conditional && !holder.IsValid()) || slices.Contains(e.Omit, field.JSONName()) {
			continue
		}
		out = append(appendString(out, field.JSONName()), ':')
		switch value := holder.Get(field.FieldDescriptor); {
		case !isSet && field.Nullable:
			out = append(out, "null"...)
		case field.isFaultCode:
			out = appendString(out, fault.PublicCode(value.String()))
		case field.IsMap():
			out = e.appendMap(out, field.MapValue(), value.Map())
		case field.IsList():
			out = e.appendList(out, field, value.List())
		default:
			out = e.appendValue(out, field, value)
		}
		out = append(out, ',')
	}
	return closeWith(out, '}')
}

func (e Encoder) appendList(out []byte, field protoreflect.FieldDescriptor, list protoreflect.List) []byte {
	out = append(out, '[')
	for i := range list.Len() {
		out = append(e.appendValue(out, field, list.Get(i)), ',')
	}
	return closeWith(out, ']')
}

func (e Encoder) appendMap(out []byte, field protoreflect.FieldDescriptor, entries protoreflect.Map) []byte {
	var keys []string
	for key := range entries.Range {
		keys = append(keys, key.String())
	}
	slices.Sort(keys)
	out = append(out, '{')
	for _, key := range keys {
		out = append(appendString(out, key), ':')
		out = append(e.appendValue(out, field, entries.Get(protoreflect.ValueOfString(key).MapKey())), ',')
	}
	return closeWith(out, '}')
}

// closeWith ends an object or array in place of its last comma.
func closeWith(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}

func (e Encoder) appendValue(out []byte, field protoreflect.FieldDescriptor, value protoreflect.Value) []byte {
	switch v := value.Interface().(type) {
	case string:
		return appendString(out, v)
	case []byte:
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), v), '"')
	case protoreflect.EnumNumber:
		return appendString(out, enumName(field.Enum(), v))
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			v = 0
		}
		return strconv.AppendFloat(out, v, 'f', -1, 64)
	case protoreflect.Message:
		if at, ok := v.Interface().(*timestamppb.Timestamp); ok {
			return appendString(out, at.AsTime().Format(TimeFormat))
		}
		return e.appendObject(out, v)
	default:
		return append(out, value.String()...)
	}
}

func appendString(out []byte, text string) []byte {
	// The only error is invalid UTF-8, for which it writes the replacement character.
	out, _ = jsontext.AppendQuote(out, text)
	return out
}
