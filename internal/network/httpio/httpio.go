// Package httpio is what gateway and mcpd do alike in HTTP: the checks on every request, JSON
// answers and errors, and avatars.
package httpio

import (
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wire"
)

// RequestHeader is the response header that gives the id under which the daemons log a request.
const RequestHeader = "X-Request-Id"

// lingerTime is how long the rest of a refused body is read and thrown away.
const lingerTime = 5 * time.Second

// Handler is an HTTP handler that answers by returning an error, as long as it has written nothing.
type Handler func(http.ResponseWriter, *http.Request) error

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	received := *r // The handler may replace the body.
	if err := h(w, r); err != nil {
		shown := Shown(r, err)
		Refuse(w, &received, shown.HTTPStatus(), shown.Proto())
	}
}

// Shown gives what a client is told of a handler's error, and logs one that is no fault.
func Shown(r *http.Request, err error) *fault.Error {
	if _, isFault := fault.As(err); !isFault {
		if r.Context().Err() != nil {
			panic(http.ErrAbortHandler) // The client has hung up. If it still reads, a return would tell it 200.
		}
		slog.ErrorContext(r.Context(), "request failed", "method", r.Method, "error", err)
	}
	return fault.From(err)
}

// Refuse is Reply for a request whose body may still be arriving. The answer does not wait for that.
func Refuse(w http.ResponseWriter, r *http.Request, status int, message proto.Message) {
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	Reply(w, status, message)
	// Many clients read no answer until they have sent everything, and would see only a reset.
	if r.ContentLength != 0 && control.Flush() == nil && control.SetReadDeadline(time.Now().Add(lingerTime)) == nil {
		if _, err := io.Copy(io.Discard, r.Body); err != nil {
			panic(http.ErrAbortHandler) // The rest of the body must not pass for the next request.
		}
	}
}

// Guard is Stamp and Screen, for a listener whose errors have the usual form.
func Guard(next http.Handler) http.Handler {
	return Stamp(Screen(func(w http.ResponseWriter, r *http.Request) error {
		next.ServeHTTP(w, r)
		return nil
	}))
}

// Screen refuses cross-origin writes and paths that lead elsewhere.
// ownOrigins are the listener's own, even behind a proxy that rewrites Host.
func Screen(next Handler, ownOrigins ...string) Handler {
	origins := http.NewCrossOriginProtection()
	for _, origin := range ownOrigins {
		_ = origins.AddTrustedOrigin(origin) // One that is not well formed is not trusted.
	}
	return func(w http.ResponseWriter, r *http.Request) error {
		if origins.Check(r) != nil {
			return fault.Forbidden("CROSS_ORIGIN_REFUSED",
				"A page of another site cannot change anything in BellTeam. Use BellTeam's own page.")
		}
		if !isPlain(r.URL) {
			return fault.Invalid("PATH_INVALID",
				"A part of the path is . or .., or holds an encoded slash. Use ids as the API gives them.")
		}
		return next(w, r)
	}
}

// Stamp gives each request an id, and each answer the headers that keep it from other sites' pages.
func Stamp(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := rpc.NewRequest(r.Context())
		header := w.Header()
		header.Set(RequestHeader, rpc.RequestID(ctx))
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func isPlain(address *url.URL) bool {
	for segment := range strings.SplitSeq(address.Path, "/") {
		if segment == "." || segment == ".." {
			return false
		}
	}
	return strings.HasPrefix(address.Path, "/") && !strings.Contains(strings.ToLower(address.RawPath), "%2f")
}

// Reply answers with a message as JSON.
func Reply(w http.ResponseWriter, status int, message proto.Message) {
	body := wire.Marshal(message)
	SetJSON(w)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// SetJSON sets the headers of a JSON answer.
func SetJSON(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
}

// Disposition is a Content-Disposition of the kind "inline" or "attachment", safe for any file name.
func Disposition(kind, filename string) string {
	return mime.FormatMediaType(kind, map[string]string{"filename": filename})
}

// Bearer gives the token in a request's Authorization header, or "".
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return token
}

// As names the principal of the requests that it passes on.
func As(principal rpc.Principal, next Handler) Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		return next(w, r.WithContext(rpc.WithPrincipal(r.Context(), principal)))
	}
}

// CheckLength refuses, unread, a body that says it is longer than limit.
func CheckLength(r *http.Request, limit int64) error {
	if r.ContentLength > limit {
		return tooLarge(limit)
	}
	return nil
}

func tooLarge(limit int64) error {
	return fault.Invalid("REQUEST_TOO_LARGE",
		"The request is larger than %d MiB, the limit for this route. Send less at once.", limit>>20)
}

// ReadBody calls read with a body of at most limit bytes.
func ReadBody(r *http.Request, limit int64, read func(io.Reader) error) error {
	if err := CheckLength(r, limit); err != nil {
		return err
	}
	err := read(http.MaxBytesReader(nil, r.Body, limit))
	if _, exceeded := errors.AsType[*http.MaxBytesError](err); exceeded {
		return tooLarge(limit)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.Invalid(wire.CodeInvalidJSON, "The body ended early. Send it again.")
	}
	return err
}

// MethodNotAllowed is the answer for a path that takes only the allowed methods.
func MethodNotAllowed(w http.ResponseWriter, allowed ...string) error {
	list := strings.Join(allowed, ", ")
	w.Header().Set("Allow", list)
	return fault.WrongMethod("METHOD_NOT_ALLOWED", "This path takes only %s.", list)
}

// ReadAll gives a body of at most limit bytes.
func ReadAll(r *http.Request, limit int64) (data []byte, err error) {
	err = ReadBody(r, limit, func(body io.Reader) error {
		data, err = io.ReadAll(body)
		return err
	})
	return data, err
}

// ReadJSON reads a body of at most limit bytes into a message.
func ReadJSON(r *http.Request, limit int64, into proto.Message) error {
	return ReadBody(r, limit, func(body io.Reader) error { return wire.Decoder{Bounded: true}.Decode(body, into) })
}

// ServeTagged answers with content under an ETag, or with 304 if the client has it.
func ServeTagged(w http.ResponseWriter, r *http.Request, tag string, content io.ReadSeeker) {
	w.Header().Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, "", time.Time{}, content)
}
