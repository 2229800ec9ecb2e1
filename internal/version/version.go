// Package version says which build of BellTeam this is.
package version

import "runtime/debug"

// stamp is set with -ldflags '-X bellteam/internal/version.stamp=...'.
var stamp string

// String is the stamped version, else the one that `go install` recorded, else "dev".
func String() string {
	if stamp != "" {
		return stamp
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "dev"
}
