// Package sandbox confines a process with Landlock and seccomp.
//
// A process can only confine itself. So Confine has a command start as a copy of the running program, the launcher,
// which confines itself and then becomes the program that was asked for.
//
// The launcher does its work while this package is initialised, before the large packages of the binary are. It stays
// quick only as long as this package imports little.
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

// Rules say what a process and all its descendants can reach. Beside these they read /proc and /sys, and use the
// harmless devices.
type Rules struct {
	// Landlock is what Version gave. With 0, nothing is confined.
	Landlock int
	// Read and Write are absolute paths. One that is missing, or has a link in it, gives nothing.
	Read, Write []string
	// UnixSockets allows them also where Landlock cannot keep them to the folders of Write.
	UnixSockets bool
	// ClosedPorts are TCP ports, on any host. Landlock takes a rule for each of the others, so they slow the start.
	ClosedPorts []int32
	// Mark is what MarkOf gives for each of the processes. None of them can shed it.
	Mark uint64
}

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
