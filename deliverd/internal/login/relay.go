package login

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	pollPause = 500 * time.Millisecond
	// callLimit bounds one call to a driver.
	callLimit = time.Minute
	// firstWordsLimit is how long a start waits for something to show.
	firstWordsLimit = 10 * time.Second
	// loginLimit is as long as Codex's code lasts.
	loginLimit = 15 * time.Minute
	// failureLife is how long a failed login is shown, in place of what the CLI says of itself.
	failureLife = time.Minute
	maxMessage  = 1000
	// maxInputBytes keeps a line within what a pipe or a terminal takes at once.
	maxInputBytes = 4000
)

var keys = []string{"Enter", "Up", "Down", "Tab"}

// A relay carries the logins of one kind of CLI, one at a time. Its methods need mu.
type relay struct {
	*Service
	name string
	kind harness.Harness

	mu sync.Mutex
	// login is nil while none is under way.
	login driver.Login
	// state is that of the login under way, or of the last one.
	state              driver.LoginState
	startedAt, endedAt time.Time
}

func (r *relay) current(ctx context.Context) (driver.LoginState, error) {
	switch {
	case r.login != nil:
		return r.advance(ctx)
	case r.state.Status == driver.LoginFailed && time.Since(r.endedAt) < failureLife:
		return r.state, nil
	}
	return r.check(ctx)
}

// check asks the CLI, and says the result in the owner's terms.
func (r *relay) check(ctx context.Context) (driver.LoginState, error) {
	if !r.isInstalled(r.kind) {
		return r.missing(), nil
	}
	if r.Runner.HasKey(r.name) {
		return driver.LoginState{Status: driver.LoginDone, Message: r.kind.Title + " has an API key."}, nil
	}
	r.Refresher.Await(ctx, r.name)
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	found, err := r.AuthenticatorFor(r.name).CheckLogin(ctx, r.name, r.Runner.Shared())
	state := driver.LoginState{Status: found.Status}
	switch found.Status {
	case driver.LoginDone:
		state.Message = r.kind.Title + " is signed in."
	case driver.LoginFailed:
		state.Message = strings.TrimSpace("It cannot be told whether " + r.kind.Title + " is signed in. " + found.Message)
	default:
		state.Message = r.kind.Title + " is not signed in."
	}
	return state, r.explain(err)
}

func (r *relay) missing() driver.LoginState {
	return driver.LoginState{Status: driver.LoginFailed, Message: r.kind.Missing().Message}
}

func (r *relay) start(ctx context.Context) (driver.LoginState, error) {
	switch {
	case r.login != nil:
		return r.advance(ctx)
	case !r.isInstalled(r.kind):
		return r.missing(), nil
	case !IsRelayed(r.name):
		return r.state, r.cannotRelay("%s signs in only in a terminal.")
	}
	// A caller that hangs up must not leave a login that nobody holds.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
	defer cancel()
	login, err := r.AuthenticatorFor(r.name).StartLogin(ctx, r.name, r.Runner.Shared())
	if errors.Is(err, driver.ErrNoRelogin) {
		return r.state, r.cannotRelay("This Aiterm cannot sign %s in again while it looks signed in.")
	} else if err != nil {
		return r.state, r.explain(err)
	}
	r.login, r.state, r.startedAt = login, driver.LoginState{}, time.Now()
	r.following.Go(func() { r.follow(context.WithoutCancel(ctx), login) })
	for {
		state, err := r.advance(ctx)
		if err != nil || state.Status != driver.LoginWaiting || state.URL != "" || time.Since(r.startedAt) > firstWordsLimit {
			return state, err
		}
		time.Sleep(pollPause / 5)
	}
}

func (r *relay) cannotRelay(why string) error {
	return fault.Conflict("HARNESS_AUTH_RELOGIN_UNSUPPORTED", why+" On the server, run `%s`.", r.kind.Title, r.loginCommand(r.kind))
}

// follow sees a login to its end, also when the owner has left the page for the provider's.
func (r *relay) follow(ctx context.Context, login driver.Login) {
	for underWay := true; underWay; {
		time.Sleep(pollPause)
		r.mu.Lock()
		if underWay = r.login == login; underWay {
			if _, err := r.advance(ctx); err != nil {
				slog.Warn("follow a login", "harness", r.name, "code", fault.From(err).Code)
			}
		}
		r.mu.Unlock()
	}
}

// advance looks at the login under way, and acts on its end.
func (r *relay) advance(ctx context.Context) (driver.LoginState, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
	defer cancel()
	state, err := r.login.State(ctx)
	if state.Status != driver.LoginDone && time.Since(r.startedAt) > loginLimit {
		state, err = driver.LoginState{
			Status:  driver.LoginFailed,
			Message: "The login was not finished within 15 minutes. Start it again.",
		}, nil
	}
	if err != nil || state == r.state {
		return state, r.explain(err)
	}
	if state.Status == driver.LoginDone {
		// A key would outrank the new login. After a failure here, the next look tries again.
		if err := errors.Join(r.Runner.ForgetKey(r.name), r.adopt(ctx)); err != nil {
			return state, err
		}
	}
	if state.Status == driver.LoginDone || state.Status == driver.LoginFailed {
		slog.InfoContext(ctx, "a login ended", "harness", r.name, "status", state.Status)
		r.close(ctx)
	}
	r.state = state
	r.announce(ctx)
	return state, nil
}

func (r *relay) answer(ctx context.Context, request *pb.AnswerLoginRequest) (driver.LoginState, error) {
	err := checkAnswer(request)
	if err != nil {
		return r.state, err
	}
	// Text must not go to whatever an ended login has left behind.
	if r.login != nil {
		if _, err := r.advance(ctx); err != nil {
			return r.state, err
		}
	}
	if r.login == nil {
		return r.state, fault.Conflict(CodeNotRunning, "No login of %s is under way. Start one.", r.kind.Title)
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	if request.Key != nil {
		err = r.login.Press(ctx, request.GetKey())
	} else {
		err = r.login.Type(ctx, trimPasted(request.GetText()))
	}
	if err != nil {
		return r.state, r.explain(err)
	}
	return r.advance(ctx)
}

// close ends the login under way, and forgets the last one.
func (r *relay) close(ctx context.Context) {
	if r.login != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
		defer cancel()
		if err := r.login.Close(ctx); err != nil {
			slog.WarnContext(ctx, "close a login", "harness", r.name, "error", err)
		}
	}
	r.login, r.state, r.endedAt = nil, driver.LoginState{}, time.Now()
}

// present gives a state as the owner's apps get it. They open the URL, so it can only be a secure page.
func (r *relay) present(state driver.LoginState) *pb.Auth {
	if state.Status == "" {
		return nil
	}
	auth := &pb.Auth{
		Status:        wire.Parse[pb.AuthStatus](string(state.Status)),
		UserCode:      state.UserCode,
		Message:       text.Cut(state.Message, maxMessage),
		InputRequired: state.InputRequired, TextOnly: state.TextOnly, Running: r.login != nil,
	}
	if strings.HasPrefix(state.URL, "https://") {
		auth.Url = state.URL
	}
	return auth
}

func checkAnswer(request *pb.AnswerLoginRequest) error {
	switch line := trimPasted(request.GetText()); {
	case (request.Text == nil) == (request.Key == nil):
		return fault.Invalid(CodeInputInvalid, "Give either text or key.")
	case request.Key != nil && !slices.Contains(keys, request.GetKey()):
		return fault.Invalid(CodeInputInvalid, "key must be one of %s.", strings.Join(keys, ", "))
	case request.Text != nil && (line == "" || len(line) > maxInputBytes || strings.ContainsFunc(line, unicode.IsControl)):
		return fault.Invalid(CodeInputInvalid, "text must be one line of 1 to %d bytes.", maxInputBytes)
	}
	return nil
}

// trimPasted drops what copying adds around a code or a key: spaces, line ends and invisible marks.
func trimPasted(pasted string) string {
	return strings.TrimFunc(pasted, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}
