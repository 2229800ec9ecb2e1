// Package wire turns proto messages into BellTeam's JSON and back. The options in wire.proto drive it.
//
// protojson cannot serve, because clients need scalar nulls, [] for empty lists, 64-bit numbers as
// numbers, times with exactly three decimals, and updates that tell absent from null and empty.
package wire

import (
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	pb "bellteam/proto/bellteam/v1"
)

const (
	timestampName protoreflect.FullName = "google.protobuf.Timestamp"
	fieldMaskName protoreflect.FullName = "google.protobuf.FieldMask"
)

// TimeFormat is how a time is written, always in UTC.
const TimeFormat = "2006-01-02T15:04:05.000Z"

// Field is one key of a message's JSON object.
type Field struct {
	protoreflect.FieldDescriptor
	Nullable  bool
	OmitEmpty bool
	// InvalidCode is the fault code for a value of the wrong type.
	InvalidCode string

	isFaultCode bool
	// snakeCase is set in a file with that option.
	snakeCase bool
	// inlinedBy leads from the outermost message to the one that has the field.
	inlinedBy []protoreflect.FieldDescriptor
	// conditional is set for a key that is written only while the message that has it is set.
	conditional bool
}

// JSONName is the field's key.
func (f Field) JSONName() string {
	if f.snakeCase {
		return string(f.Name())
	}
	return f.FieldDescriptor.JSONName()
}

func (f Field) IsTime() bool {
	return f.Message() != nil && f.Message().FullName() == timestampName
}

// AlwaysWritten reports whether the key is there even when the field is unset.
func (f Field) AlwaysWritten() bool {
	isEnum := f.Enum() != nil && !f.IsList()
	return f.Nullable || (!f.OmitEmpty && !f.HasPresence() && !isEnum)
}

// Outermost gives the field of the outermost message that holds this one: itself, unless it is inlined.
func (f Field) Outermost() protoreflect.FieldDescriptor {
	if len(f.inlinedBy) > 0 {
		return f.inlinedBy[0]
	}
	return f.FieldDescriptor
}

// holder gives the message within m that has the field, making it if need be.
func (f Field) holder(m protoreflect.Message) protoreflect.Message {
	for _, step := range f.inlinedBy {
		m = m.Mutable(step).Message()
	}
	return m
}

var fieldsByMessage sync.Map

// Fields lists a message's keys in order, with inlined messages spread out.
func Fields(message protoreflect.MessageDescriptor) []Field {
	if known, ok := fieldsByMessage.Load(message); ok {
		return known.([]Field)
	}
	var fields []Field
	for i := range message.Fields().Len() {
		descriptor := message.Fields().Get(i)
		option := func(name protoreflect.ExtensionType) any { return proto.GetExtension(descriptor.Options(), name) }
		switch {
		case option(pb.E_Internal).(bool), isMask(descriptor):
		case option(pb.E_Inline).(bool):
			for _, inner := range Fields(descriptor.Message()) {
				inner.inlinedBy = append([]protoreflect.FieldDescriptor{descriptor}, inner.inlinedBy...)
				inner.conditional = inner.conditional || option(pb.E_OmitEmpty).(bool)
				fields = append(fields, inner)
			}
		default:
			fields = append(fields, Field{
				FieldDescriptor: descriptor,
				Nullable:        option(pb.E_Nullable).(bool),
				OmitEmpty:       option(pb.E_OmitEmpty).(bool),
				InvalidCode:     option(pb.E_Invalid).(string),
				isFaultCode:     option(pb.E_FaultCode).(bool),
				snakeCase:       proto.GetExtension(message.ParentFile().Options(), pb.E_SnakeCase).(bool),
			})
		}
	}
	fieldsByMessage.Store(message, fields)
	return fields
}

// FieldByKey finds a field by its JSON name.
func FieldByKey(message protoreflect.MessageDescriptor, key string) (Field, bool) {
	for _, field := range Fields(message) {
		if field.JSONName() == key {
			return field, true
		}
	}
	return Field{}, false
}

func isMask(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Message().FullName() == fieldMaskName
}

// EnumNames lists an enum's values as they are written, without the unspecified one.
func EnumNames(enum protoreflect.EnumDescriptor) []string {
	var names []string
	for i := 1; i < enum.Values().Len(); i++ {
		names = append(names, enumName(enum, enum.Values().Get(i).Number()))
	}
	return names
}

// Name gives an enum value as it is written, or "" for an unspecified or unknown one.
func Name(value protoreflect.Enum) string {
	return enumName(value.Descriptor(), value.Number())
}

// Parse is the inverse of Name. It gives the unspecified value for a name that the enum lacks.
func Parse[E interface {
	~int32
	protoreflect.Enum
}](name string) E {
	var unspecified E
	return E(enumNumber(unspecified.Descriptor(), name))
}

func enumName(enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) string {
	value := enum.Values().ByNumber(number)
	if number == 0 || value == nil {
		return ""
	}
	prefix := strings.TrimSuffix(string(enum.Values().Get(0).Name()), "UNSPECIFIED")
	return strings.ToLower(strings.TrimPrefix(string(value.Name()), prefix))
}

func enumNumber(enum protoreflect.EnumDescriptor, name string) protoreflect.EnumNumber {
	for i := range enum.Values().Len() {
		if number := enum.Values().Get(i).Number(); enumName(enum, number) == name {
			return number
		}
	}
	return 0
}

// Apply copies the fields that mask names from changes to target, unset ones too. Names that the
// message does not have, such as the id of what is updated, are passed over.
func Apply[M proto.Message](target, changes M, mask *fieldmaskpb.FieldMask) {
	to, from := target.ProtoReflect(), changes.ProtoReflect()
	for _, name := range mask.GetPaths() {
		switch field := to.Descriptor().Fields().ByName(protoreflect.Name(name)); {
		case field == nil:
		case from.Has(field):
			to.Set(field, from.Get(field))
		default:
			to.Clear(field)
		}
	}
}
