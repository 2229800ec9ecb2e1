package route

import (
	"context"
	"encoding/json"
	"net/http"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "bellteam/proto/bellteam/v1"
)

// A Lookup gives the id for a name. It gives an id, and a name that nothing has, back unchanged, so that the
// route refuses it in its own words.
type Lookup func(ctx context.Context, reference string) (string, error)

// Names has a Lookup for each key that holds ids, wherever it stands: in the path, the query or the body.
type Names map[string]Lookup

// Names gives the route lookups of its own, in place of its table's.
func (r Route) Names(names Names) Route {
	r.names = names
	return r
}

// resolvePath is for a route that reads the path by itself.
func (n Names) resolvePath(r *http.Request, variables []variable) error {
	for _, v := range variables {
		if lookUp := n[v.name]; lookUp != nil {
			id, err := lookUp(r.Context(), r.PathValue(v.name))
			if err != nil {
				return err
			}
			r.SetPathValue(v.name, id)
		}
	}
	return nil
}

// resolve replaces the names in a request by ids.
func (n Names) resolve(ctx context.Context, request proto.Message) (err error) {
	if len(n) == 0 {
		return nil
	}
	if edit, isBase := request.(*pb.EditBase); isBase {
		return n.resolveBase(ctx, edit.GetBase())
	}
	message := request.ProtoReflect()
	for field, value := range message.Range {
		switch lookUp := n[field.JSONName()]; {
		case field.Message() != nil && field.Cardinality() != protoreflect.Repeated:
			err = n.resolve(ctx, value.Message().Interface())
		case lookUp == nil || field.Kind() != protoreflect.StringKind:
		case field.IsList():
			for i := 0; i < value.List().Len() && err == nil; i++ {
				var id string
				id, err = lookUp(ctx, value.List().Get(i).String())
				value.List().Set(i, protoreflect.ValueOfString(id))
			}
		default:
			var id string
			id, err = lookUp(ctx, value.String())
			message.Set(field, protoreflect.ValueOfString(id))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// resolveBase does the same for what a save was made from, which is compared with the save and with what is stored.
// A base of the wrong shape is left for the daemon to refuse.
func (n Names) resolveBase(ctx context.Context, base *pb.Json) (err error) {
	var keys map[string]json.RawMessage
	if json.Unmarshal(base.GetText(), &keys) != nil || keys == nil {
		return nil
	}
	for key, held := range keys {
		lookUp, one, several := n[key], "", []string(nil)
		switch {
		case lookUp == nil:
		case json.Unmarshal(held, &one) == nil && one != "":
			one, err = lookUp(ctx, one)
			keys[key], _ = json.Marshal(one)
		case json.Unmarshal(held, &several) == nil:
			for i := 0; i < len(several) && err == nil; i++ {
				several[i], err = lookUp(ctx, several[i])
			}
			keys[key], _ = json.Marshal(several)
		}
		if err != nil {
			return err
		}
	}
	base.Text, err = json.Marshal(keys)
	return err
}
