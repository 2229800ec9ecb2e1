package sandbox

import (
	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const searchOnly = unix.O_PATH

// signalsFixed is the erratum without which a program's own threads cannot signal each other.
const signalsFixed = 1 << 1

func kernelVersion() int {
	version, err := landlock.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	if errata, err := landlock.LandlockGetErrata(); err != nil || errata&signalsFixed == 0 {
		return min(version, GuardsSignals-1)
	}
	return version
}
