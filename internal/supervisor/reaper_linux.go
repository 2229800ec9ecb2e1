package supervisor

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"bellteam/internal/daemon"
)

func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// childAttributes keeps the terminal's Ctrl-C from a daemon, so that we stop things in order. The
// death signal is for a daemon that hangs, and so cannot see the lifeline end. It follows the thread
// that forked, which lasts as long as nothing in the supervisor calls runtime.LockOSThread.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// ownChildren leaves out those that are meant to outlive the server.
func ownChildren() (pids []int) {
	self := strconv.Itoa(os.Getpid())
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		// The line is "pid (name) state parent ...", and a name can hold anything.
		stat, _ := os.ReadFile(path)
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		pid, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		if err == nil && len(fields) > 1 && fields[1] == self && !outlivesServer(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func outlivesServer(pid int) bool {
	variables, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "environ"))
	return bytes.Contains(variables, []byte(daemon.OutlivesServer+"\x00"))
}
