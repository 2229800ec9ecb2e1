package api

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gorilla/mux"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"bellteam/gateway/internal/spool"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/wire"
)

const (
	defaultMaxBody = 16 << 20
	// bulkyBody is a size that is worth giving memory back for, which Go would put off for minutes.
	bulkyBody = 8 << 20
)

// A route is one row of the table.
type route struct {
	// pattern is a method and a path. {botId} fills the request's field of that name, and
	// {botId=target} fills target. A POST, PUT or PATCH takes the other fields from its body.
	pattern string
	summary string
	handler handler
	params  []param
	status  int   // 200 unless given.
	maxBody int64 // defaultMaxBody unless given.
	// form routes take their body also as a multipart form, with files beside it.
	form bool
	// public routes answer anyone. All others answer only the owner.
	public bool
}

// A param is a query parameter or a header. One that is named after a field of the request fills it,
// and any other is for the handler to read.
type param struct{ in, name, description string }

func query(name, description string) param  { return param{"query", name, description} }
func header(name, description string) param { return param{"header", name, description} }

var variablePattern = regexp.MustCompile(`\{(\w+)(?:=(\w+))?\}`)

func (r *route) method() string {
	method, _, _ := strings.Cut(r.pattern, " ")
	return method
}

func (r *route) path() string {
	_, path, _ := strings.Cut(r.pattern, " ")
	return variablePattern.ReplaceAllString(path, "{$1}")
}

// A variable is a part of the path, and the key of the field that it fills.
type variable struct{ name, key string }

func (r *route) variables() (variables []variable) {
	for _, match := range variablePattern.FindAllStringSubmatch(r.pattern, -1) {
		variables = append(variables, variable{match[1], cmp.Or(match[2], match[1])})
	}
	return variables
}

// bodyFields are those that the body may set. A route with none reads no body.
func (r *route) bodyFields() []wire.Field {
	if r.handler.request == nil || r.method() == http.MethodGet || r.method() == http.MethodDelete {
		return nil
	}
	variables := r.variables()
	return slices.DeleteFunc(slices.Clone(wire.Fields(r.handler.request)), func(field wire.Field) bool {
		inQuery := slices.ContainsFunc(r.params, func(p param) bool { return p.in == "query" && p.name == field.JSONName() })
		return inQuery || slices.ContainsFunc(variables, func(v variable) bool {
			// A path that fills one field of a oneof has settled the others too.
			filled, isField := wire.FieldByKey(r.handler.request, v.key)
			return v.key == field.JSONName() || (isField && field.ContainingOneof() != nil && field.ContainingOneof() == filled.ContainingOneof())
		})
	})
}

// A handler serves a route, and tells the OpenAPI document what goes in and out.
type handler struct {
	request, response protoreflect.MessageDescriptor
	// mediaType is that of an answer that is no message.
	mediaType string
	// bodyType is that of a body that the handler reads by itself.
	bodyType string
	serve    func(exchange) error
}

// call binds a route to an RPC.
func call[Request, Response proto.Message](rpc func(context.Context, Request, ...grpc.CallOption) (Response, error)) handler {
	return reply(func(r *http.Request, request Request) (Response, error) { return rpc(r.Context(), request) })
}

// reply binds a route to a function that gives the answer.
func reply[Request, Response proto.Message](answer func(*http.Request, Request) (Response, error)) handler {
	return write[Response](func(x exchange, request Request) error {
		response, err := answer(x.r, request)
		if err == nil && x.route.status == http.StatusNoContent {
			x.w.WriteHeader(http.StatusNoContent)
		} else if err == nil {
			httpio.Reply(x.w, cmp.Or(x.route.status, http.StatusOK), response)
		}
		return err
	})
}

// write binds a route to a function that writes a Response by itself.
func write[Response, Request proto.Message](serve func(exchange, Request) error) handler {
	var response Response
	h := media("", serve)
	h.response = response.ProtoReflect().Descriptor()
	return h
}

// media binds a route to a function that writes something other than a message.
func media[Request proto.Message](mediaType string, serve func(exchange, Request) error) handler {
	var zero Request
	return handler{request: zero.ProtoReflect().Descriptor(), mediaType: mediaType, serve: func(x exchange) error {
		if x.r.ContentLength > bulkyBody {
			defer time.AfterFunc(time.Second, debug.FreeOSMemory)
		}
		uploads := spool.Batch{Dir: x.spoolDir}
		defer uploads.Remove()
		request := zero.ProtoReflect().New().Interface().(Request)
		if err := x.readBody(request, &uploads); err != nil {
			return err
		}
		if err := x.readURL(request); err != nil {
			return err
		}
		return serve(x, request)
	}}
}

// raw binds a route to a function that reads the request by itself too.
func raw(mediaType string, serve httpio.Handler) handler {
	return handler{mediaType: mediaType, serve: func(x exchange) error {
		// gRPC could not carry such an id.
		if !utf8.ValidString(x.r.URL.Path) {
			return fault.Invalid("PATH_INVALID", "The path is not UTF-8. Use ids as the API gives them.")
		}
		return serve(x.w, x.r)
	}}
}

// An exchange is one request to a route.
type exchange struct {
	w        http.ResponseWriter
	r        *http.Request
	route    *route
	spoolDir string
}

func (x exchange) readBody(request proto.Message, uploads *spool.Batch) error {
	fields := x.route.bodyFields()
	if len(fields) == 0 {
		return nil
	}
	decoder := wire.Decoder{Visit: uploads.Take, Accepts: func(key string) bool {
		return slices.ContainsFunc(fields, func(field wire.Field) bool { return field.JSONName() == key })
	}}
	return httpio.ReadBody(x.r, cmp.Or(x.route.maxBody, defaultMaxBody), func(body io.Reader) error {
		if boundary, isForm := formBoundary(x.r); isForm && x.route.form {
			return readForm(body, boundary, decoder, request, uploads)
		}
		return decoder.Decode(body, request)
	})
}

func (x exchange) readURL(request proto.Message) error {
	for _, v := range x.route.variables() {
		if err := wire.Set(request, v.key, mux.Vars(x.r)[v.name]); err != nil {
			return err
		}
	}
	values := x.r.URL.Query()
	for _, p := range x.route.params {
		if _, isField := wire.FieldByKey(x.route.handler.request, p.name); isField && values.Get(p.name) != "" {
			if err := wire.Set(request, p.name, values.Get(p.name)); err != nil {
				return err
			}
		}
	}
	return nil
}
