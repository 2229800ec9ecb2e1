package wire

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// CodeInvalidJSON is the fault for input that is not JSON, or whose field has no code of its own.
const CodeInvalidJSON = "INVALID_JSON"

const maxDepth = 64

// Decoder reads JSON into a message. The zero value reads every key that the message has.
type Decoder struct {
	// Accepts, if set, says which of the outermost message's keys the input may have.
	Accepts func(key string) bool
	// UnknownKeyCode, if set, refuses other keys of the outermost object, whatever the message's option.
	UnknownKeyCode string
	// Bounded refuses a request with very many values as soon as it has that many, and not once it is whole.
	Bounded bool
	// Visit, if set, sees each nested message as soon as it is whole, and may move its bulk elsewhere.
	Visit func(proto.Message) error
}

// Decode reads one JSON object. Bad input gives a fault; an error of the reader or of Visit is
// passed on.
func (d Decoder) Decode(input io.Reader, message proto.Message) error {
	r := reading{d, jsontext.NewDecoder(transform.NewReader(input, unicode.BOMOverride(transform.Nop))), new(int)}
	err := r.object(message.ProtoReflect(), "")
	if err == nil {
		if _, err = r.tokens.ReadToken(); err == nil {
			return fault.Invalid(CodeInvalidJSON, "There is more text after the JSON object.")
		} else if errors.Is(err, io.EOF) {
			return nil
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fault.Invalid(CodeInvalidJSON, "The JSON is not valid near byte %d: %v.", syntax.ByteOffset, syntax.Err)
	}
	if errors.Is(err, io.EOF) {
		return fault.Invalid(CodeInvalidJSON, "The body is empty. Send a JSON object.")
	}
	return err
}

type reading struct {
	Decoder
	tokens *jsontext.Decoder
	count  *int
}

func (r reading) next() (jsontext.Token, error) {
	if r.tokens.StackDepth() > maxDepth {
		return jsontext.Token{}, fault.Invalid(CodeInvalidJSON, "The JSON is nested more than %d levels deep.", maxDepth)
	}
	if err := r.spend(); err != nil {
		return jsontext.Token{}, err
	}
	return r.tokens.ReadToken()
}

// spend counts a token that is about to be read.
func (r reading) spend() error {
	if *r.count++; r.Bounded && *r.count > maxTokens {
		return errTooManyTokens
	}
	return nil
}

// open reads the start of an object or array, or fails with code.
func (r reading) open(bracket jsontext.Kind, code, wanted string) error {
	token, err := r.next()
	if err == nil && token.Kind() != bracket {
		return r.mismatch(code, wanted)
	}
	return err
}

func (r reading) mismatch(code, wanted string) error {
	place := cmp.Or(strings.TrimPrefix(string(r.tokens.StackPointer()), "/"), "The body")
	return fault.Invalid(cmp.Or(code, CodeInvalidJSON), "%.100s must be %s.", place, wanted)
}

// members calls read for the value of each key of the object that has been opened.
func (r reading) members(read func(key string) error) error {
	for {
		token, err := r.next()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := read(token.String()); err != nil {
			return err
		}
	}
}

func (r reading) object(message protoreflect.Message, invalidCode string) error {
	if held, ok := message.Interface().(*pb.Json); ok {
		return r.hold(held)
	}
	descriptor := message.Descriptor()
	outermost := r.tokens.StackDepth() == 0
	unknownKeyCode := proto.GetExtension(descriptor.Options(), pb.E_UnknownKey).(string)
	if outermost {
		unknownKeyCode = cmp.Or(r.UnknownKeyCode, unknownKeyCode)
	}
	notObjectCode := cmp.Or(proto.GetExtension(descriptor.Options(), pb.E_NotObject).(string), invalidCode)
	if err := r.open('{', notObjectCode, "an object"); err != nil {
		return err
	}
	mask := maskOf(message)
	return r.members(func(key string) error {
		field, known := FieldByKey(descriptor, key)
		if !known || (outermost && r.Accepts != nil && !r.Accepts(key)) {
			if unknownKeyCode != "" {
				return fault.Invalid(unknownKeyCode, "%.100q is not a field that can be sent here.", key)
			}
			return r.skip()
		}
		if mask != nil {
			mask.Paths = append(mask.Paths, string(field.Name()))
		}
		// In an update, null clears a field, which not every field allows. Elsewhere it means absent.
		if r.tokens.PeekKind() == 'n' && (field.Nullable || mask == nil) {
			return r.skip()
		}
		return r.field(field.holder(message), field)
	})
}

func maskOf(message protoreflect.Message) *fieldmaskpb.FieldMask {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		if isMask(fields.Get(i)) {
			return message.Mutable(fields.Get(i)).Message().Interface().(*fieldmaskpb.FieldMask)
		}
	}
	return nil
}

func (r reading) skip() error {
	depth := r.tokens.StackDepth()
	for {
		if _, err := r.next(); err != nil || r.tokens.StackDepth() == depth {
			return err
		}
	}
}

func (r reading) field(holder protoreflect.Message, field Field) error {
	switch {
	case field.IsMap():
		return r.entries(holder.Mutable(field.FieldDescriptor).Map(), field)
	case field.IsList():
		return r.list(holder.Mutable(field.FieldDescriptor).List(), field)
	}
	value, err := r.value(holder.NewField(field.FieldDescriptor), field)
	if err == nil {
		holder.Set(field.FieldDescriptor, value)
	}
	return err
}

func (r reading) entries(entries protoreflect.Map, field Field) error {
	if err := r.open('{', field.InvalidCode, "an object"); err != nil {
		return err
	}
	return r.members(func(key string) error {
		value, err := r.value(entries.NewValue(), Field{FieldDescriptor: field.MapValue(), InvalidCode: field.InvalidCode})
		if err == nil {
			entries.Set(protoreflect.ValueOfString(key).MapKey(), value)
		}
		return err
	})
}

func (r reading) list(list protoreflect.List, field Field) error {
	if err := r.open('[', field.InvalidCode, "a list"); err != nil {
		return err
	}
	for r.tokens.PeekKind() != ']' {
		value, err := r.value(list.NewElement(), field)
		if err != nil {
			return err
		}
		list.Append(value)
	}
	_, err := r.next()
	return err
}

// value reads one value of the field's type. empty is a new one to fill, if it is a message.
func (r reading) value(empty protoreflect.Value, field Field) (protoreflect.Value, error) {
	if field.Message() != nil && !field.IsTime() {
		err := r.object(empty.Message(), field.InvalidCode)
		if err == nil && r.Visit != nil {
			err = r.Visit(empty.Message().Interface())
		}
		return empty, err
	}
	if field.Kind() == protoreflect.BytesKind && r.tokens.PeekKind() == '"' {
		return r.bytes(field)
	}
	token, err := r.next()
	if err != nil {
		return empty, err
	}
	if fitsKind(field, token.Kind()) {
		if value, ok := parseScalar(field, token.String()); ok {
			return value, nil
		}
	}
	return empty, r.mismatch(field.InvalidCode, describe(field))
}

// bytes decodes Base64 where it lies in the buffer, as a copy of an image's text would be 33 MiB.
func (r reading) bytes(field Field) (protoreflect.Value, error) {
	quoted, err := r.tokens.ReadValue()
	if err = cmp.Or(err, r.spend()); err != nil {
		return protoreflect.Value{}, err
	}
	text := []byte(quoted[1 : len(quoted)-1])
	if bytes.ContainsRune(text, '\\') { // Apple's encoder escapes every slash.
		text, _ = jsontext.AppendUnquote(make([]byte, 0, len(text)), quoted) // ReadValue has checked it.
	}
	data, err := base64.StdEncoding.AppendDecode([]byte{}, text)
	if err != nil {
		return protoreflect.Value{}, r.mismatch(field.InvalidCode, describe(field))
	}
	return protoreflect.ValueOfBytes(data), nil
}
