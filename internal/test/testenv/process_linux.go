package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// stageVariable tells a copy of the program how far it has come: unset, entering, inside.
	stageVariable = "TESTENV_NAMESPACE"
	// exitNoNamespace is how the copy says that it may not set its namespace up, as under Ubuntu's AppArmor rules.
	exitNoNamespace = 113
)

// Isolate runs the program again in a network namespace that has only loopback. It returns in that copy; the original
// exits with the copy's status. Where the system refuses a namespace, it says so and returns in the original.
func Isolate() {
	switch os.Getenv(stageVariable) {
	case "inside":
		return
	case "entering":
		fmt.Fprintln(os.Stderr, "testenv:", settleIn())
		os.Exit(exitNoNamespace)
	}
	status, err := runCopy()
	if err == nil {
		os.Exit(status)
	}
	fmt.Fprintln(os.Stderr, "testenv: running without a network namespace:", err)
}

func runCopy() (status int, err error) {
	// The death signal follows the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	child := exec.Command(self, os.Args[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	child.Env = append(os.Environ(), stageVariable+"=entering")
	child.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		child.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWNET | unix.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}},
			AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
		}
	}
	if err := child.Start(); err != nil {
		return 0, err
	}

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGINT, unix.SIGTERM, unix.SIGQUIT)
	defer close(signals)
	defer signal.Stop(signals)
	go func() {
		for received := range signals {
			_ = child.Process.Signal(received)
		}
	}()

	_ = child.Wait() // The status says it all.
	if status = child.ProcessState.ExitCode(); status == exitNoNamespace {
		return 0, errors.New("loopback did not come up")
	}
	return status, nil
}

// settleIn brings loopback up and starts the program afresh without the capability that took, which Codex's sandbox
// would refuse to inherit. It returns only on failure.
func settleIn() error {
	runtime.LockOSThread() // prctl acts on one thread, and exec keeps only the caller.
	self, err := os.Executable()
	err = errors.Join(err,
		raiseLoopback(),
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0),
		unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGTERM), 0, 0, 0),
		os.Setenv(stageVariable, "inside"),
	)
	if err != nil {
		return err
	}
	return unix.Exec(self, os.Args, os.Environ())
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// EndWithParent gives a child SIGTERM when its parent dies without cleaning up, as a test does on a panic or a timeout.
func EndWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: unix.SIGTERM} }
