package wire_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/test/expect"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// eachContract checks random values of every message in proto/, so a new one is covered by itself.
func eachContract(t *testing.T, check func(*testing.T, proto.Message, *rand.Rand)) {
	count := 0
	protoregistry.GlobalTypes.RangeMessages(func(kind protoreflect.MessageType) bool {
		// Json is only ever a field.
		if kind.Descriptor().ParentFile().Package() == "bellteam.v1" && kind.Descriptor().Name() != "Json" {
			count++
			random := rand.New(rand.NewPCG(1, uint64(len(kind.Descriptor().Name()))))
			for range 20 {
				check(t, randomMessage(kind.New(), random, 0).Interface(), random)
			}
		}
		return !t.Failed()
	})
	if count == 0 {
		t.Fatal("found no messages")
	}
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	eachContract(t, func(t *testing.T, message proto.Message, _ *rand.Rand) {
		written, read := wire.Marshal(message), message.ProtoReflect().New().Interface()
		if err := (wire.Decoder{}).Decode(bytes.NewReader(written), read); err != nil || !bytes.Equal(wire.Marshal(read), written) {
			t.Errorf("%s\n%s came back as\n%s, %v", proto.MessageName(message), written, wire.Marshal(read), err)
		}
	})
}

func TestWhatIsWrittenFitsItsSchema(t *testing.T) {
	schemas := map[protoreflect.MessageDescriptor]*jsonschema.Resolved{}
	eachContract(t, func(t *testing.T, message proto.Message, _ *rand.Rand) {
		kind := message.ProtoReflect().Descriptor()
		if schemas[kind] == nil {
			schema, err := wire.Schemas{}.Output(kind).Resolve(nil)
			expect.NoError(t, err)
			schemas[kind] = schema
		}
		var value any
		expect.NoError(t, json.Unmarshal(wire.Marshal(message), &value))
		if err := schemas[kind].Validate(value); err != nil {
			t.Errorf("%s %s: %v", proto.MessageName(message), wire.Marshal(message), err)
		}
	})
}

func TestDamagedInputIsReadOrGetsAFault(t *testing.T) {
	eachContract(t, func(t *testing.T, message proto.Message, random *rand.Rand) {
		const noise = "{}[]\",:\\n0-\xff"
		changed := wire.Marshal(message)
		changed[random.IntN(len(changed))] = noise[random.IntN(len(noise))]
		cut := wire.Marshal(message)
		cut = cut[:random.IntN(len(cut))]
		decode := func(input []byte) error {
			return wire.Decoder{}.Decode(bytes.NewReader(input), message.ProtoReflect().New().Interface())
		}
		if err := decode(changed); err != nil && fault.From(err).Code == fault.CodeInternal {
			t.Errorf("%q gave %v", changed, err)
		}
		if err := decode(cut); !fault.Is(err, wire.CodeInvalidJSON) {
			t.Errorf("%q gave %v", cut, err)
		}
	})
}

// maxDepth is where lists stay empty, so that a message that holds a list of itself has an end.
const maxDepth = 6

// randomMessage sets every field that the schema promises, and each other one by chance.
func randomMessage(message protoreflect.Message, random *rand.Rand, depth int) protoreflect.Message {
	switch message.Interface().(type) {
	case *timestamppb.Timestamp:
		return timestamppb.New(time.UnixMilli(random.Int64N(1 << 42))).ProtoReflect()
	case *pb.Json:
		return wire.JSON(map[string]any{"鈴\n": []any{random.Int32(), nil, `"`}}).ProtoReflect()
	}
	mayBeUnset := map[protoreflect.FieldDescriptor]bool{}
	for _, field := range wire.Fields(message.Descriptor()) {
		mayBeUnset[field.FieldDescriptor] = field.Nullable || field.OmitEmpty || field.ContainingOneof() != nil
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case mayBeUnset[field] && random.IntN(2) == 0, field.IsList() && depth >= maxDepth:
		case field.IsMap():
			entries := message.Mutable(field).Map()
			for range random.IntN(3) {
				key := randomValue(field.MapKey(), protoreflect.Value{}, random, depth).MapKey()
				entries.Set(key, randomValue(field.MapValue(), entries.NewValue(), random, depth))
			}
		case field.IsList():
			list := message.Mutable(field).List()
			for range random.IntN(3) {
				list.Append(randomValue(field, list.NewElement(), random, depth))
			}
		default:
			message.Set(field, randomValue(field, message.NewField(field), random, depth))
		}
	}
	return message
}

func randomValue(field protoreflect.FieldDescriptor, empty protoreflect.Value, random *rand.Rand, depth int) protoreflect.Value {
	pieces := []string{"a", " ", "\n", `"`, `\`, "\x00", "鈴", "🔔", "\u2028", "null"}
	var built []byte
	for range random.IntN(4) {
		built = append(built, pieces[random.IntN(len(pieces))]...)
	}
	switch field.Kind() {
	case protoreflect.StringKind:
		return protoreflect.ValueOf(string(built))
	case protoreflect.BytesKind:
		return protoreflect.ValueOf(built)
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(random.IntN(2) == 0)
	case protoreflect.Int32Kind:
		return protoreflect.ValueOf(int32(random.Uint32()))
	case protoreflect.Int64Kind:
		return protoreflect.ValueOf(int64(random.Uint64()))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(random.NormFloat64())
	case protoreflect.EnumKind:
		values := field.Enum().Values()
		return protoreflect.ValueOf(values.Get(1 + random.IntN(values.Len()-1)).Number())
	default:
		return protoreflect.ValueOf(randomMessage(empty.Message(), random, depth+1))
	}
}
