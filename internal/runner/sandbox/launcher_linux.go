package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// launcherName begins the launcher's first argument, which goes on with the path of the program to run.
	launcherName = "bellteam-sandbox:"
	// disguise goes before the name of a variable that the launcher must pass on and not obey.
	disguise = "SANDBOXED_"
	// cannotRun is a shell's exit status for a program that did not start.
	cannotRun = 126
)

// obeyed are the starts of the variables that Go or the C library act on. A bot chooses its variables, and
// LD_PRELOAD would run its code in the launcher, before that is confined.
var obeyed = []string{"LD_", "GO", "GLIBC_", "GCONV_", "MALLOC_", "TSAN_", disguise}

// Confine changes a command, whose Env is set, so that it runs under the rules.
// If they cannot be applied, the program is not run, and the command fails with the reason on its standard error.
func Confine(cmd *exec.Cmd, rules Rules) {
	if rules.Landlock == 0 {
		return
	}
	cmd.Args = slices.Concat([]string{launcherName + cmd.Path}, rules.arguments(), []string{"--"}, cmd.Args)
	// This is the running program also after an upgrade has replaced its file, so it reads the arguments as they are meant.
	cmd.Path = "/proc/self/exe"
	cmd.Env = slices.Clone(cmd.Env)
	for i, entry := range cmd.Env {
		if slices.ContainsFunc(obeyed, func(start string) bool { return strings.HasPrefix(entry, start) }) {
			cmd.Env[i] = disguise + entry
		}
	}
}

// init runs on the main thread. The rules bind only the thread that applies them, and exec keeps only that one.
func init() {
	if program, isLauncher := strings.CutPrefix(os.Args[0], launcherName); isLauncher {
		fmt.Fprintf(os.Stderr, "bellteam: %s cannot start in the sandbox: %v\n", program, launch(program, os.Args[1:]))
		os.Exit(cannotRun)
	}
}

// launch returns only if it fails.
func launch(program string, arguments []string) error {
	rules, command, err := parse(arguments)
	if err != nil {
		return err
	}
	environment := os.Environ()
	for i, entry := range environment {
		environment[i] = strings.TrimPrefix(entry, disguise)
	}
	setMark(rules.Mark)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("give up new privileges: %w", err)
	}
	if err := applyLandlock(rules); err != nil {
		return fmt.Errorf("apply Landlock: %w", err)
	}
	if err := applySeccomp(rules); err != nil {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	return syscall.Exec(program, command, environment)
}

// dropCapabilities matters where the server runs as root. Those for files stay, since tar and dpkg expect them of root,
// and Landlock bounds them.
func dropCapabilities() error {
	const forFiles = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, kept [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	kept[0].Permitted, kept[0].Effective = held[0].Permitted&forFiles, held[0].Effective&forFiles
	return unix.Capset(&header, &kept[0])
}

func (r Rules) arguments() []string {
	arguments := []string{fmt.Sprint("landlock=", r.Landlock), fmt.Sprint("mark=", r.Mark), fmt.Sprint("unix-sockets=", r.UnixSockets)}
	for _, path := range r.Read {
		arguments = append(arguments, "read="+path)
	}
	for _, path := range r.Write {
		arguments = append(arguments, "write="+path)
	}
	for _, port := range r.ClosedPorts {
		arguments = append(arguments, fmt.Sprint("closed-port=", port))
	}
	return arguments
}

// parse undoes arguments, and gives what follows them.
func parse(arguments []string) (rules Rules, command []string, err error) {
	for i, argument := range arguments {
		name, value, _ := strings.Cut(argument, "=")
		number, _ := strconv.ParseUint(value, 10, 64)
		switch name {
		case "landlock":
			rules.Landlock = int(number)
		case "mark":
			rules.Mark = number
		case "unix-sockets":
			rules.UnixSockets = value == "true"
		case "read":
			rules.Read = append(rules.Read, value)
		case "write":
			rules.Write = append(rules.Write, value)
		case "closed-port":
			rules.ClosedPorts = append(rules.ClosedPorts, int32(number))
		case "--":
			return rules, arguments[i+1:], nil
		}
	}
	return rules, nil, errors.New("no command follows the rules")
}
