// Package merge keeps a save from undoing what others have changed since its text or its form was read.
package merge

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// CodeConflict is the fault for a save that changes something which someone else has changed too.
const CodeConflict = "EDIT_CONFLICT"

const codeBaseInvalid = "EDIT_BASE_INVALID"

// maxQuoted is how much of the other side's text a conflict shows.
const maxQuoted = 500

// Rebase works into mine what has changed between a request's base and current. The caller holds the lock of current
// until it has saved mine. A partial update passes its mask, and a whole one nil. Without a base, mine stays as it is.
func Rebase[M proto.Message](mine, current M, from *pb.EditBase, mask *fieldmaskpb.FieldMask) error {
	if from.GetBase() == nil || !mine.ProtoReflect().IsValid() {
		return nil
	}
	base := mine.ProtoReflect().New().Interface().(M)
	var names []protoreflect.Name
	note := func(key string) bool {
		field, _ := wire.FieldByKey(base.ProtoReflect().Descriptor(), key)
		name := field.Outermost().Name()
		if !slices.Contains(names, name) && (mask == nil || slices.Contains(mask.GetPaths(), string(name))) {
			names = append(names, name)
		}
		return true
	}
	decoder := wire.Decoder{Accepts: note, UnknownKeyCode: codeBaseInvalid}
	if err := decoder.Decode(bytes.NewReader(from.GetBase().GetText()), base); err != nil {
		return fault.Invalid(codeBaseInvalid, "base must be an object with the save's keys, as you read them. %s", fault.From(err).Message)
	}
	return Fields(mine, current, base, from.GetOverrule(), names...)
}

// Split parts a base, for a save that changes two things. own has the keys that are the message's, and rest the others.
func Split(from *pb.EditBase, message proto.Message) (own, rest *pb.EditBase) {
	var others map[string]jsontext.Value
	if json.Unmarshal(from.GetBase().GetText(), &others) != nil {
		return nil, from // Rebase says what is wrong with it.
	}
	its := map[string]jsontext.Value{}
	for key, value := range others {
		if _, isOwn := wire.FieldByKey(message.ProtoReflect().Descriptor(), key); isOwn {
			its[key] = value
			delete(others, key)
		}
	}
	return &pb.EditBase{Base: wire.JSON(its), Overrule: from.GetOverrule()},
		&pb.EditBase{Base: wire.JSON(others), Overrule: from.GetOverrule()}
}

// Fields works into the named fields of mine what has changed between base and current. Where both have changed the same
// thing, mine stays if overrule is set, and otherwise the result is a conflict.
func Fields[M proto.Message](mine, current, base M, overrule bool, names ...protoreflect.Name) error {
	merged, theirs, was := mine.ProtoReflect(), proto.Clone(current).ProtoReflect(), base.ProtoReflect()
	var clashes []string
	for _, name := range names {
		field := merged.Descriptor().Fields().ByName(name)
		var contested []string
		switch own, other, old := merged.Get(field), theirs.Get(field), was.Get(field); {
		case other.Equal(old), other.Equal(own):
		case own.Equal(old) && theirs.Has(field):
			merged.Set(field, other)
		case own.Equal(old):
			merged.Clear(field)
		case field.IsList():
			mergeLists(merged.Mutable(field).List(), other.List(), old.List())
		case field.Kind() == protoreflect.StringKind:
			var joined string
			joined, contested = preferMine(old.String(), other.String(), own.String())
			merged.Set(field, protoreflect.ValueOfString(joined))
		default:
			contested = []string{show(field, other)}
		}
		if len(contested) > 0 {
			clashes = append(clashes, fmt.Sprintf("It now has “%s” in its %s.",
				text.Cut(strings.Join(contested, " … "), maxQuoted), strings.ReplaceAll(string(name), "_", " ")))
		}
	}
	if len(clashes) == 0 || overrule {
		return nil
	}
	return Conflict(strings.Join(clashes, " "))
}

// Conflict is the fault, with a sentence on what the other side has done.
func Conflict(what string) error {
	return fault.Conflict(CodeConflict, "Someone else changed this while you were editing, so nothing was saved. %s", what)
}

// mergeLists takes out of mine what theirs has taken out of base, and appends what it has added.
func mergeLists(mine, theirs, base protoreflect.List) {
	own, other, old := elements(mine), elements(theirs), elements(base)
	has := func(list []protoreflect.Value, v protoreflect.Value) bool { return slices.ContainsFunc(list, v.Equal) }
	mine.Truncate(0)
	for _, v := range own {
		if has(other, v) || !has(old, v) {
			mine.Append(v)
		}
	}
	for _, v := range other {
		if !has(old, v) && !has(own, v) {
			mine.Append(v)
		}
	}
}

func elements(list protoreflect.List) (all []protoreflect.Value) {
	for i := range list.Len() {
		all = append(all, list.Get(i))
	}
	return all
}

// show words a value that is neither a text nor a list.
func show(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	switch {
	case field.Message() != nil:
		members := strings.Trim(string(wire.Marshal(value.Message().Interface())), "{}")
		return strings.NewReplacer(`":`, ": ", `,"`, ", ", `"`, "").Replace(members)
	case field.Enum() != nil && value.Enum() > 0 && int(value.Enum()) < field.Enum().Values().Len():
		return wire.EnumNames(field.Enum())[value.Enum()-1]
	}
	return value.String()
}
