package text

import (
	"regexp"
	"sync"
)

// Pattern gives a test against a regular expression, which it compiles at first use. A counted repeat
// such as {0,99} is spelt out in full, which at the top of a package would cost all seven processes
// up to megabytes each.
func Pattern(expression string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	return func(s string) bool { return compiled().MatchString(s) }
}
