// Package fault is BellTeam's one error type: a code for programs and a sentence for people, which
// pass unchanged through gRPC to HTTP and MCP.
package fault

import (
	"errors"
	"fmt"
	"net/http"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "bellteam/proto/bellteam/v1"
)

// CodeInternal is the code of every error that is not a fault.
const CodeInternal = "INTERNAL_ERROR"

// Error is a failure that may be shown to whoever caused it.
type Error struct {
	Class   codes.Code
	Code    string
	Message string
}

// Invalid says that the request itself is wrong.
func Invalid(code, format string, args ...any) *Error {
	return &Error{codes.InvalidArgument, code, fmt.Sprintf(format, args...)}
}

// NotFound says that the request names something that is not there.
func NotFound(code, format string, args ...any) *Error {
	return &Error{codes.NotFound, code, fmt.Sprintf(format, args...)}
}

// Conflict says that the request is sound, but things are not in a state that allows it.
func Conflict(code, format string, args ...any) *Error {
	return &Error{codes.FailedPrecondition, code, fmt.Sprintf(format, args...)}
}

// Forbidden says that this caller may not do that.
func Forbidden(code, format string, args ...any) *Error {
	return &Error{codes.PermissionDenied, code, fmt.Sprintf(format, args...)}
}

// WrongMethod says that a path does not take the request's HTTP method.
func WrongMethod(code, format string, args ...any) *Error {
	return &Error{codes.Unimplemented, code, fmt.Sprintf(format, args...)}
}

// Unavailable says that the same request may succeed later.
func Unavailable(code, format string, args ...any) *Error {
	return &Error{codes.Unavailable, code, fmt.Sprintf(format, args...)}
}

// Upstream says that a program or service that BellTeam relies on has failed.
func Upstream(code, format string, args ...any) *Error {
	return &Error{codes.Aborted, code, fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Message == "" {
		return e.Code
	}
	return e.Code + ": " + e.Message
}

// Proto gives the fault as it is stored and sent.
func (e *Error) Proto() *pb.Fault {
	return &pb.Fault{Code: e.Code, Message: e.Message}
}

// GRPCStatus is how gRPC sends the fault.
func (e *Error) GRPCStatus() *status.Status {
	plain := status.New(e.Class, e.Error())
	if detailed, err := plain.WithDetails(e.Proto()); err == nil {
		return detailed
	}
	return plain
}

var httpStatuses = map[codes.Code]int{
	codes.InvalidArgument:    http.StatusBadRequest,
	codes.Unauthenticated:    http.StatusUnauthorized,
	codes.PermissionDenied:   http.StatusForbidden,
	codes.NotFound:           http.StatusNotFound,
	codes.Unimplemented:      http.StatusMethodNotAllowed,
	codes.FailedPrecondition: http.StatusConflict,
	codes.Aborted:            http.StatusBadGateway,
	codes.Unavailable:        http.StatusServiceUnavailable,
}

// HTTPStatus is the status of a response that carries the fault.
func (e *Error) HTTPStatus() int {
	if known, ok := httpStatuses[e.Class]; ok {
		return known
	}
	return http.StatusInternalServerError
}

// As finds the fault in err, also when it has come over gRPC.
func As(err error) (*Error, bool) {
	if found, ok := errors.AsType[*Error](err); ok {
		return found, true
	}
	received, _ := status.FromError(err)
	for _, detail := range received.Details() {
		if sent, ok := detail.(*pb.Fault); ok {
			return &Error{received.Code(), sent.GetCode(), sent.GetMessage()}, true
		}
	}
	return nil, false
}

// From gives what may be shown of err. The text of an error that is no fault belongs in the log.
func From(err error) *Error {
	if found, ok := As(err); ok {
		return found
	}
	return &Error{codes.Internal, CodeInternal, "Something went wrong inside BellTeam. `bellteam logs` has the cause."}
}

// Is reports whether err is a fault with this code.
func Is(err error, code string) bool {
	found, ok := As(err)
	return ok && found.Code == code
}
