package runner

import (
	"slices"
	"strings"
	"unicode"
)

// bypassProxy keeps loopback, where BellTeam's tools are, away from any proxy. It does so even where no variable
// names a proxy, because a CLI's own settings can. Programs differ in which spelling they read, so both get one list.
func bypassProxy(variables map[string]string) {
	given := variables["NO_PROXY"] + "," + variables["no_proxy"] + ",127.0.0.1,localhost,::1"
	var hosts []string
	for host := range strings.FieldsFuncSeq(given, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	// Some programs know the star only when it stands alone.
	if slices.Contains(hosts, "*") {
		hosts = []string{"*"}
	}
	variables["NO_PROXY"] = strings.Join(hosts, ",")
	variables["no_proxy"] = variables["NO_PROXY"]
}
