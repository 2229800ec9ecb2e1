package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/fault"
)

// maxTokens bounds the memory that a request takes. Once decoded, a value of two bytes can take hundreds.
const maxTokens = 50_000

var errTooManyTokens = fault.Invalid("REQUEST_TOO_LARGE",
	"The JSON has more than %d keys, values and brackets. Send less at once.", maxTokens)

// CheckBound refuses what a Bounded Decoder would, in JSON that a library is to decode. It leaves syntax errors to that.
func CheckBound(text []byte) error {
	tokens := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range maxTokens + 1 {
		if _, err := tokens.ReadToken(); err != nil {
			return nil //nolint:nilerr // The text has ended, or decoding will.
		}
	}
	return errTooManyTokens
}
