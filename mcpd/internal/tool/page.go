package tool

import (
	"bytes"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/wire"
)

// MaxPageBytes keeps a page within what a CLI passes on to its model.
const MaxPageBytes = 32 << 10

// Offset is an argument of every paged tool. mcpd serves it, so it is no field of the request.
const Offset = "offset"

// takeOffset separates a paged tool's offset from the arguments of its request.
func takeOffset(arguments json.RawMessage) (skip int, others json.RawMessage, err error) {
	var byKey map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &byKey) // What is no object is refused when the request is read.
	given, ok := byKey[Offset]
	if !ok {
		return 0, arguments, nil
	}
	if json.Unmarshal(given, &skip) != nil || skip < 0 {
		return 0, nil, fault.Invalid(codeInvalid, "offset must be the next_offset of the page before. Leave it out for the first.")
	}
	delete(byKey, Offset)
	others, err = json.Marshal(byKey)
	return skip, others, err
}

// page writes a result with as many items of its list as fit, and at least one, after those to skip.
func page(encoder wire.Encoder, result proto.Message, listKey string, skip int) []byte {
	message := result.ProtoReflect()
	field, _ := wire.FieldByKey(message.Descriptor(), listKey)
	items := message.Mutable(field.FieldDescriptor).List()
	total, next := items.Len(), skip
	for size := 0; next < total; next++ {
		item := items.Get(next)
		size += len(encoder.Marshal(item.Message().Interface()))
		if size > MaxPageBytes && next > skip {
			break
		}
		items.Set(next-skip, item)
	}
	items.Truncate(next - skip)
	written := encoder.Marshal(result)
	if next >= total {
		return written
	}
	return fmt.Appendf(bytes.TrimSuffix(written, []byte("}")), `,"next_offset":%d}`, next)
}
