package aiterm

import (
	"context"
	"strings"

	"bellteam/deliverd/internal/driver"
)

var _ driver.Authenticator = (*Driver)(nil)

// A login is a terminal in which Aiterm runs a CLI's official login.
type login struct {
	aiterm           *client
	harness, session string
}

type authResult struct {
	Status        driver.LoginStatus
	SessionID     string `json:"session_id"`
	URL, Message  string
	UserCode      string `json:"user_code"`
	InputRequired bool   `json:"input_required"`
}

// CheckLogin still counts an expired login of Claude Code as one.
func (d *Driver) CheckLogin(ctx context.Context, harness string, env []string) (driver.LoginState, error) {
	l := &login{aiterm: d.alone(withPrograms(env)), harness: harness}
	defer l.aiterm.close()
	return l.State(ctx)
}

func (d *Driver) StartLogin(ctx context.Context, harness string, env []string) (driver.Login, error) {
	l := &login{aiterm: d.alone(withPrograms(env)), harness: harness}
	started, err := l.ask(ctx, object{"action": "start", "relogin": true})
	switch l.session = started.SessionID; {
	case err != nil:
	case l.session != "":
		return l, nil
	case started.Status == driver.LoginDone:
		err = driver.ErrNoRelogin
	default:
		err = refusalError("Aiterm started no login: " + started.Message)
	}
	l.aiterm.close()
	return nil, err
}

func (l *login) ask(ctx context.Context, arguments object) (result authResult, err error) {
	if arguments["harness"] = kinds[l.harness].id; l.session != "" {
		arguments["session_id"] = l.session
	}
	err = l.aiterm.call(ctx, "agent_auth", arguments, &result)
	if refusedWith(err, noProgram) || strings.Contains(result.Message, noProgram) {
		return result, describe(l.harness).Missing()
	}
	return result, err
}

// State also moves the login on, as Aiterm answers its screens only when asked.
func (l *login) State(ctx context.Context) (driver.LoginState, error) {
	result, err := l.ask(ctx, object{"action": "status"})
	return driver.LoginState{
		Status: result.Status, URL: result.URL, UserCode: result.UserCode, InputRequired: result.InputRequired, Message: result.Message,
	}, err
}

// Type leaves out require_agent, since the terminal is no agent's.
func (l *login) Type(ctx context.Context, text string) error {
	return l.answer(ctx, "pty_send", object{"session_id": l.session, "text": text, "enter": true, "raw": true})
}

func (l *login) Press(ctx context.Context, key string) error {
	return l.answer(ctx, "pty_key", object{"session_id": l.session, "key": key})
}

// answer types nothing once the login has ended, when the terminal may be a shell.
func (l *login) answer(ctx context.Context, tool string, arguments object) error {
	state, err := l.State(ctx)
	if err != nil || state.Status == driver.LoginDone || state.Status == driver.LoginFailed {
		return err
	}
	return l.aiterm.call(ctx, tool, arguments, nil)
}

// Close cancels also a login that has ended, whose terminal would stay.
func (l *login) Close(ctx context.Context) error {
	defer l.aiterm.close()
	_, err := l.ask(ctx, object{"action": "cancel"})
	return err
}
