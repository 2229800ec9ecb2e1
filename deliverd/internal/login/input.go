package login

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// maxInputBytes keeps a line within what a pipe or a terminal takes at once.
const maxInputBytes = 4000

var keys = []string{"Enter", "Up", "Down", "Tab"}

// An input enters the owner's answer.
type input func(context.Context, driver.Login) error

func inputOf(request *pb.AnswerLoginRequest) (input, error) {
	line := trimPasted(request.GetText())
	switch {
	case (request.Text == nil) == (request.Key == nil):
		return nil, fault.Invalid(CodeInputInvalid, "Give either text or key.")
	case request.Key != nil && !slices.Contains(keys, request.GetKey()):
		return nil, fault.Invalid(CodeInputInvalid, "key must be one of %s.", strings.Join(keys, ", "))
	case request.Key != nil:
		return func(ctx context.Context, login driver.Login) error { return login.Press(ctx, request.GetKey()) }, nil
	case line == "" || len(line) > maxInputBytes || strings.ContainsFunc(line, unicode.IsControl):
		return nil, fault.Invalid(CodeInputInvalid, "text must be one line of 1 to %d bytes.", maxInputBytes)
	}
	return func(ctx context.Context, login driver.Login) error { return login.Type(ctx, line) }, nil
}

// trimPasted drops what copying adds around a code or a key: spaces, line ends and invisible marks.
func trimPasted(pasted string) string {
	return strings.TrimFunc(pasted, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}
