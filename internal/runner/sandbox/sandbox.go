// Package sandbox confines a process with Landlock and seccomp.
package sandbox

import (
	"os"
	"strconv"
)

// These are the versions of Landlock that brought what the sandbox uses.
const (
	// oldest is the first under which a file can move between folders, as git and npm need.
	oldest           = 2
	guardsTruncation = 3
	guardsPorts      = 4
	guardsDevices    = 5
	GuardsSignals    = 6
	GuardsSockets    = 9
)

// Version gives the version of Landlock to use, or 0 where there is none.
// BELLTEAM_LANDLOCK lowers it, so that one kernel can test what older ones do.
func Version() int {
	version := kernelVersion()
	if most, err := strconv.Atoi(os.Getenv("BELLTEAM_LANDLOCK")); err == nil {
		version = min(version, most)
	}
	if version < oldest {
		return 0
	}
	return version
}
