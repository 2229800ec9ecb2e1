package tools

import (
	"bytes"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/wire"
	"bellteam/mcpd/internal/argument"
)

// maxPageBytes keeps a page within what a CLI passes on to its model.
const maxPageBytes = 32 << 10

// offset is an argument of every paged tool. mcpd serves it, so it is no field of the request.
const offset = "offset"

// takeOffset parts a paged tool's offset from the arguments of its request.
func takeOffset(arguments json.RawMessage) (skip int, others json.RawMessage, err error) {
	var byKey map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &byKey) // What is no object is refused when the request is read.
	given, ok := byKey[offset]
	if !ok {
		return 0, arguments, nil
	}
	if json.Unmarshal(given, &skip) != nil || skip < 0 {
		return 0, nil, fault.Invalid(argument.CodeInvalid, "offset must be the next_offset of the page before. Leave it out for the first.")
	}
	delete(byKey, offset)
	others, err = json.Marshal(byKey)
	return skip, others, err
}

// page writes a result with as many items of its list as fit, and at least one, after those to skip.
func page(result proto.Message, listKey string, skip int) []byte {
	message := result.ProtoReflect()
	field, _ := wire.FieldByKey(message.Descriptor(), listKey)
	items := message.Mutable(field.FieldDescriptor).List()
	total, next := items.Len(), skip
	for size := 0; next < total; next++ {
		item := items.Get(next)
		if size += len(results.Marshal(item.Message().Interface())); size > maxPageBytes && next > skip {
			break
		}
		items.Set(next-skip, item)
	}
	items.Truncate(next - skip)
	written := results.Marshal(result)
	if next >= total {
		return written
	}
	return fmt.Appendf(bytes.TrimSuffix(written, []byte("}")), `,"next_offset":%d}`, next)
}
