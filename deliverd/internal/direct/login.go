package direct

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"bellteam/deliverd/internal/checkup"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
)

// loginKillDelay is how long a login has to end after SIGTERM.
const loginKillDelay = 2 * time.Second

var _ driver.Authenticator = (*Driver)(nil)

// CheckLogin implements driver.Authenticator.
func (*Driver) CheckLogin(ctx context.Context, harness string, env []string) (driver.LoginState, error) {
	kind, err := catalog.Find(harness)
	if err != nil {
		return driver.LoginState{}, err
	}
	switch err := checkup.Login(ctx, kind, env); {
	case err == nil:
		return driver.LoginState{Status: driver.LoginDone}, nil
	case fault.Is(err, driver.CodeLoggedOut):
		return driver.LoginState{Status: driver.LoginBlocked}, nil
	default:
		return driver.LoginState{Status: driver.LoginFailed, Message: err.Error()}, ctx.Err()
	}
}

// StartLogin runs the CLI's own login command on pipes, where it prints plain lines and no menus.
func (d *Driver) StartLogin(ctx context.Context, harness string, env []string) (driver.Login, error) {
	kind, err := catalog.Find(harness)
	if err != nil {
		return nil, err
	}
	// The owner is at the page, and not at the server's screen.
	variables := runner.Variables(env).With("BROWSER=true", "NO_OPEN_BROWSER=1", d.loginMark())
	path := variables.Find(kind.Program)
	if path == "" {
		return nil, kind.Missing()
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	l := &login{stop: stop, ended: make(chan struct{}), cmd: variables.Command(life, path, strings.Fields(kind.Login)...)}
	l.cmd.Dir, l.cmd.WaitDelay = variables.Get("HOME"), loginKillDelay
	l.cmd.Stdout, l.cmd.Stderr = &l.printed, &l.complaints
	runner.StopAsGroup(l.cmd, syscall.SIGTERM)
	if l.input, err = l.cmd.StdinPipe(); err == nil {
		err = l.cmd.Start()
	}
	if err != nil {
		stop()
		return nil, fault.Upstream(driver.CodeExited, "%s would not start its login: %v.", kind.Title, err)
	}
	go func() {
		defer close(l.ended)
		_ = l.cmd.Wait() // State reads the status.
	}()
	return l, nil
}

// loginMark is a variable by which the next deliverd finds a login that this one was killed during.
func (d *Driver) loginMark() string { return "BELLTEAM_LOGIN=" + string(d.root) }

// login is a running login command.
type login struct {
	cmd                 *exec.Cmd
	stop                context.CancelFunc
	ended               chan struct{}
	input               io.Writer
	printed, complaints transcript
	// answered is set once text has been typed, and complaintsBefore is how much had been complained by then.
	answered         bool
	complaintsBefore int
}

func (l *login) State(context.Context) (driver.LoginState, error) {
	select {
	case <-l.ended:
		return l.outcome(), nil
	default:
	}
	printed, complaints := l.printed.String(), l.complaints.String()
	state := driver.LoginState{Status: driver.LoginWaiting, TextOnly: true}
	state.URL, state.UserCode = findLink(wholeLines(printed) + wholeLines(complaints))
	if l.answered {
		// Claude Code 2.1.358 complains of half a code, and waits for another without asking again.
		state.Message = lastLine(wholeLines(complaints[l.complaintsBefore:]))
		state.InputRequired = state.Message != ""
	} else {
		state.InputRequired = endsInPrompt(printed)
	}
	if state.InputRequired {
		state.Status = driver.LoginBlocked
	}
	return state, nil
}

func (l *login) outcome() driver.LoginState {
	if l.cmd.ProcessState.Success() {
		return driver.LoginState{Status: driver.LoginDone}
	}
	for _, words := range []string{l.complaints.String()[l.complaintsBefore:], l.printed.String()} {
		if last := lastLine(words); last != "" && !endsInPrompt(words) {
			return driver.LoginState{Status: driver.LoginFailed, Message: last}
		}
	}
	ended := fmt.Sprintf("The login ended (%v). Start it again.", l.cmd.ProcessState)
	return driver.LoginState{Status: driver.LoginFailed, Message: ended}
}

func (l *login) Type(_ context.Context, text string) error {
	l.answered, l.complaintsBefore = true, len(l.complaints.String())
	_, _ = io.WriteString(l.input, text+"\n") // It fails only if the login has ended, which State tells.
	return nil
}

// Press has no menu to move in, and an empty line is no answer to a prompt for a code.
func (l *login) Press(_ context.Context, key string) error {
	if key == "Enter" {
		_, _ = io.WriteString(l.input, "\n")
	}
	return nil
}

func (l *login) Close(context.Context) error {
	l.stop()
	<-l.ended
	return nil
}
