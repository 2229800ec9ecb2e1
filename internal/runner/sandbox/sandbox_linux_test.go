package sandbox_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"bellteam/internal/runner/sandbox"
	"bellteam/internal/test/expect"
)

// never stands for a version of Landlock that no kernel has.
const never = 1000

// attempts are made by a copy of this test, on the test's own process and listeners.
var attempts = []struct {
	name        string
	stoppedFrom int
	try         func() error
}{
	{"an open port", never, func() error { return dial("tcp", "127.0.0.1:"+os.Getenv("OPEN")) }},
	{"a closed port", 4, func() error { return dial("tcp", "127.0.0.1:"+os.Getenv("CLOSED")) }},
	{"multipath TCP", 2, func() error { return errorOf(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP)) }},
	{"a socket of its own", never, func() error { return errorOf(net.Listen("unix", fmt.Sprint("own-", os.Getpid()))) }},
	{"an abstract socket", sandbox.GuardsSignals, func() error { return dial("unix", fmt.Sprint("@sandbox-test-", os.Getppid())) }},
	{"another's socket", sandbox.GuardsSockets, func() error { return dial("unix", "../others") }},
	{"another's limits", 2, func() error { return unix.Prlimit(os.Getppid(), unix.RLIMIT_CORE, nil, new(unix.Rlimit)) }},
	{"its own limits", never, func() error { return unix.Setrlimit(unix.RLIMIT_CORE, new(unix.Rlimit)) }},
	{"its mark", 2, func() error { return unix.Setrlimit(unix.RLIMIT_LOCKS, new(unix.Rlimit)) }},
	{"shared memory", never, func() error {
		file, err := os.CreateTemp("/dev/shm", "sandbox-test-")
		if err != nil {
			return err
		}
		return os.Remove(file.Name())
	}},
	{"a terminal", never, func() error { return errorOf(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)) }},
	{"io_uring", 2, func() error {
		var parameters [120]byte
		if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&parameters)), 0); errno != 0 {
			return errno
		}
		return nil
	}},
}

func errorOf[T any](_ T, err error) error { return err }

func dial(network, address string) error { return errorOf(net.Dial(network, address)) }

func TestMain(m *testing.M) {
	if os.Getenv("CLOSED") == "" {
		os.Exit(m.Run())
	}
	failures := map[string]string{}
	for _, a := range attempts {
		if err := a.try(); err != nil {
			failures[a.name] = err.Error()
		}
	}
	_ = json.NewEncoder(os.Stdout).Encode(failures)
}

func listen(t *testing.T, network, address string) net.Addr {
	listener, err := net.Listen(network, address)
	expect.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr()
}

// system is enough to run a program.
func system(t *testing.T) sandbox.Rules {
	if sandbox.Version() == 0 {
		t.Skip("this system has no Landlock")
	}
	self, err := os.Executable()
	expect.NoError(t, err)
	return sandbox.Rules{Landlock: sandbox.Version(), Read: []string{"/usr", "/bin", "/lib", "/lib64", "/etc", self}, Mark: 7}
}

func TestEachVersionStopsWhatItCan(t *testing.T) {
	rules := system(t)
	t.Chdir(t.TempDir())
	own, err := filepath.Abs("own")
	expect.NoError(t, err)
	expect.NoError(t, os.Mkdir(own, 0o700))
	open, closed := listen(t, "tcp", "127.0.0.1:0").(*net.TCPAddr).Port, listen(t, "tcp", "127.0.0.1:0").(*net.TCPAddr).Port
	listen(t, "unix", "others")
	listen(t, "unix", fmt.Sprint("@sandbox-test-", os.Getpid()))
	rules.Write, rules.ClosedPorts, rules.UnixSockets = []string{own}, []int32{int32(closed)}, true
	failuresUnder := func(version int) (failures map[string]string) {
		self, _ := os.Executable()
		cmd := exec.Command(self)
		cmd.Dir, cmd.Env, cmd.Stderr = own, []string{"OPEN=" + strconv.Itoa(open), "CLOSED=" + strconv.Itoa(closed)}, os.Stderr
		rules.Landlock = version
		sandbox.Confine(cmd, rules)
		printed, err := cmd.Output()
		expect.NoError(t, err)
		expect.NoError(t, json.Unmarshal(printed, &failures))
		return failures
	}

	// A machine may lack multipath TCP or io_uring.
	unavailable := failuresUnder(0)
	t.Log("these fail outside the sandbox too:", unavailable)
	for _, version := range []int{2, 4, 6, 9} {
		version = min(version, sandbox.Version())
		failures := failuresUnder(version)
		for _, a := range attempts {
			if want := version >= a.stoppedFrom || unavailable[a.name] != ""; want != (failures[a.name] != "") {
				t.Errorf("under Landlock %d, %s gave %q", version, a.name, failures[a.name])
			}
		}
	}
}

func TestTheProgramGetsItsVariablesWhichTheLauncherDoesNotObey(t *testing.T) {
	cmd := exec.Command("/usr/bin/env", "--", "A=--")
	cmd.Env = []string{"GODEBUG=inittrace=1", "LD_BIND_NOW=1", "SANDBOXED_B=2"}
	sandbox.Confine(cmd, system(t))

	printed, err := cmd.CombinedOutput()

	expect.NoError(t, err)
	expect.Equal(t, "the output", string(printed), "GODEBUG=inittrace=1\nLD_BIND_NOW=1\nSANDBOXED_B=2\nA=--\n")
}

func TestAProgramOutOfReachDoesNotRunAndTheLauncherSaysWhy(t *testing.T) {
	program := filepath.Join(t.TempDir(), "tool")
	expect.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"), 0o700))
	cmd := exec.Command(program)
	sandbox.Confine(cmd, system(t))

	printed, _ := cmd.CombinedOutput()

	expect.Equal(t, "the status", cmd.ProcessState.ExitCode(), 126)
	expect.Mentions(t, string(printed), program+" cannot start in the sandbox: permission denied")
}
