package wire

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
)

// Set fills a single-valued field from text, such as a part of a URL.
func Set(message proto.Message, key, text string) error {
	field, ok := FieldByKey(message.ProtoReflect().Descriptor(), key)
	if !ok {
		return fmt.Errorf("%s has no field %s", proto.MessageName(message), key)
	}
	value, ok := parseScalar(field, text)
	if !ok {
		return fault.Invalid(cmp.Or(field.InvalidCode, "PARAMETER_INVALID"), "%s must be %s.", key, describe(field))
	}
	field.holder(message.ProtoReflect()).Set(field.FieldDescriptor, value)
	return nil
}

func fitsKind(field Field, kind jsontext.Kind) bool {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return kind == 't' || kind == 'f'
	case protoreflect.Int32Kind, protoreflect.Int64Kind, protoreflect.DoubleKind:
		return kind == '0'
	default:
		return kind == '"'
	}
}

func parseScalar(field Field, text string) (protoreflect.Value, bool) {
	switch field.Kind() {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(text), utf8.ValidString(text)
	case protoreflect.BoolKind:
		truth, err := strconv.ParseBool(text)
		return protoreflect.ValueOfBool(truth), err == nil
	case protoreflect.Int32Kind:
		number, err := strconv.ParseInt(text, 10, 32)
		return protoreflect.ValueOfInt32(int32(number)), err == nil
	case protoreflect.Int64Kind:
		number, err := strconv.ParseInt(text, 10, 64)
		return protoreflect.ValueOfInt64(number), err == nil
	case protoreflect.DoubleKind:
		number, err := strconv.ParseFloat(text, 64)
		return protoreflect.ValueOfFloat64(number), err == nil
	case protoreflect.EnumKind:
		number := enumNumber(field.Enum(), text)
		return protoreflect.ValueOfEnum(number), number != 0
	default:
		at, err := time.Parse(time.RFC3339, text)
		return protoreflect.ValueOfMessage(timestamppb.New(at).ProtoReflect()), err == nil && field.IsTime()
	}
}

// describe says, for a fault's sentence, what a field takes.
func describe(field Field) string {
	switch field.Kind() {
	case protoreflect.StringKind:
		return "text"
	case protoreflect.BytesKind:
		return "base64, with no data: prefix"
	case protoreflect.BoolKind:
		return "true or false"
	case protoreflect.Int32Kind, protoreflect.Int64Kind:
		return "a whole number"
	case protoreflect.DoubleKind:
		return "a number"
	case protoreflect.EnumKind:
		return "one of " + strings.Join(EnumNames(field.Enum()), ", ")
	default:
		return "a time that the calendar has, with its zone, such as 2026-01-31T09:00:00Z"
	}
}
