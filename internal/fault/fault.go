// Package fault is BellTeam's one error type: a code for programs and a sentence for people, which
// pass unchanged through gRPC to HTTP and MCP.
package fault

import (
	"errors"
	"fmt"
	"net/http"
	"time"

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
	// RetryAfter is in seconds, and only set by RateLimited.
	RetryAfter int32
}

func newError(class codes.Code, code, format string, args ...any) *Error {
	return &Error{Class: class, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid says that the request itself is wrong.
func Invalid(code, format string, args ...any) *Error {
	return newError(codes.InvalidArgument, code, format, args...)
}

// NotFound says that the request names something that is not there.
func NotFound(code, format string, args ...any) *Error {
	return newError(codes.NotFound, code, format, args...)
}

// Conflict says that the request is sound, but things are not in a state that allows it.
func Conflict(code, format string, args ...any) *Error {
	return newError(codes.FailedPrecondition, code, format, args...)
}

// Forbidden says that this caller may not do that.
func Forbidden(code, format string, args ...any) *Error {
	return newError(codes.PermissionDenied, code, format, args...)
}

// WrongMethod says that a path does not take the request's HTTP method.
func WrongMethod(code, format string, args ...any) *Error {
	return newError(codes.Unimplemented, code, format, args...)
}

// Unavailable says that the same request may succeed later.
func Unavailable(code, format string, args ...any) *Error {
	return newError(codes.Unavailable, code, format, args...)
}

// Upstream says that a program or service that BellTeam relies on has failed.
func Upstream(code, format string, args ...any) *Error {
	return newError(codes.Aborted, code, format, args...)
}

// Failed says that the server could not do its own part. Unlike an error that is no fault, it says why.
func Failed(code, format string, args ...any) *Error {
	return newError(codes.Internal, code, format, args...)
}

// Unauthenticated says that the caller has not shown who it is.
func Unauthenticated(code, format string, args ...any) *Error {
	return newError(codes.Unauthenticated, code, format, args...)
}

// RateLimited says that the caller must wait.
func RateLimited(wait time.Duration, reason string) *Error {
	seconds := int32((wait + time.Second - 1) / time.Second)
	limited := newError(codes.ResourceExhausted, "RATE_LIMITED", "%s Try again in %d s.", reason, seconds)
	limited.RetryAfter = seconds
	return limited
}

func (e *Error) Error() string {
	if e.Message == "" {
		return PublicCode(e.Code)
	}
	return PublicCode(e.Code) + ": " + e.Message
}

// PublicCode gives the name under which clients know a code. A failed turn has Aiterm's names for them,
// whichever driver ran it.
func PublicCode(code string) string {
	if code == "TURN_ERROR" || code == "TURN_RATE_LIMITED" {
		return "AITERM_" + code
	}
	return code
}

// Proto gives the fault as it is stored and sent.
func (e *Error) Proto() *pb.Fault {
	return &pb.Fault{Code: e.Code, Message: e.Message, RetryAfter: e.RetryAfter}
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
	codes.ResourceExhausted:  http.StatusTooManyRequests,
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
			return &Error{
				Class:      received.Code(),
				Code:       sent.GetCode(),
				Message:    sent.GetMessage(),
				RetryAfter: sent.GetRetryAfter(),
			}, true
		}
	}
	return nil, false
}

// From gives what may be shown of err. The text of an error that is no fault belongs in the log.
func From(err error) *Error {
	if found, ok := As(err); ok {
		return found
	}
	return Failed(CodeInternal, "Something went wrong inside BellTeam. `bellteam logs` has the cause.")
}

// Is reports whether err is a fault with this code.
func Is(err error, code string) bool {
	found, ok := As(err)
	return ok && found.Code == code
}
