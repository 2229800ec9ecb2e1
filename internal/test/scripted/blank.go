package scripted

import (
	"regexp"
	"slices"
)

// blank is an argument that only a tool can tell: "$$token" stands for the key token.
var blank = regexp.MustCompile(`"\$\$(\w+)"`)

// fillBlanks puts into the steps that are still to come what a tool's output says of their blanks.
func fillBlanks(steps []step, output string) []step {
	steps = slices.Clone(steps)
	for i, s := range steps {
		steps[i].args = blank.ReplaceAllFunc(s.args, func(found []byte) []byte {
			key := string(blank.FindSubmatch(found)[1])
			if values := captures(regexp.MustCompile(`"`+key+`":\s*("[^"]*")`), output); values != nil {
				return []byte(values[0])
			}
			return found
		})
	}
	return steps
}
