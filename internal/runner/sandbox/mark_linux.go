package sandbox

import "golang.org/x/sys/unix"

// markLimit holds a process's mark. Linux has ignored this limit since 2.4, but children inherit it and others can read it.
const markLimit = unix.RLIMIT_LOCKS

// setMark fails where the server itself has a lower limit, as in a bot's sandbox. The process still counts as confined.
func setMark(mark uint64) { _ = unix.Setrlimit(markLimit, &unix.Rlimit{Cur: mark, Max: mark}) }

// MarkOf gives the Mark of the rules under which a process runs. One that it may not ask about counts as confined.
func MarkOf(pid int) (mark uint64, confined bool) {
	var limit unix.Rlimit
	err := unix.Prlimit(pid, markLimit, nil, &limit)
	return limit.Max, err != nil || limit.Max != unix.RLIM_INFINITY
}
