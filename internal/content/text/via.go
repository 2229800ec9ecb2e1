package text

import (
	"cmp"
	"strings"
)

// MaxVia is the limit of a client's name.
const MaxVia = 40

// Via checks the name that one of the owner's clients gives itself.
func Via(name string) (string, error) {
	name = cmp.Or(strings.ToLower(strings.TrimSpace(name)), "api")
	return name, Check(Rule{Key: "via", Code: "VIA_INVALID", Value: name, Max: MaxVia, OneLine: true})
}
