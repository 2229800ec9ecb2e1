// Package login signs the CLIs in: by relaying a CLI's official login to the owner, or with an API key.
package login

import (
	"context"
	"log/slog"
	"sync"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/notice"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// The faults that the first run gives under codes of its own.
const (
	CodeHarnessInvalid  = "HARNESS_AUTH_HARNESS_INVALID"
	CodeInputInvalid    = "HARNESS_AUTH_INPUT_INVALID"
	CodeNotRunning      = "HARNESS_AUTH_NOT_RUNNING"
	CodeResponseInvalid = "HARNESS_AUTH_RESPONSE_INVALID"
)

const changeKind = pb.ChangeKind_CHANGE_KIND_LOGINS

// Service serves LoginService.
type Service struct {
	Runner    runner.Runner
	Log       *changelog.Log
	Bots      *bot.Store
	Refresher *Refresher
	// AuthenticatorFor gives the driver through which a kind of CLI signs in.
	AuthenticatorFor func(harness string) driver.Authenticator
	// Outdate has the running CLIs of a harness launched anew.
	Outdate func(ctx context.Context, harness string) error

	relays    sync.Map // a harness's name to its *relay
	following sync.WaitGroup
}

// Run waits for ctx to end, and then ends the logins under way.
func (s *Service) Run(ctx context.Context) error {
	<-ctx.Done()
	for _, found := range s.relays.Range {
		r := found.(*relay)
		r.mu.Lock()
		r.close(context.WithoutCancel(ctx))
		r.mu.Unlock()
	}
	s.following.Wait()
	return nil
}

// with runs one step on a harness's relay, alone, and gives the state that it leads to.
func (s *Service) with(name string, step func(*relay) (driver.LoginState, error)) (*pb.HarnessAuth, error) {
	kind, err := Find(name)
	if err != nil {
		return nil, err
	}
	found, _ := s.relays.LoadOrStore(name, &relay{Service: s, name: name, kind: kind})
	r := found.(*relay)
	r.mu.Lock()
	defer r.mu.Unlock()
	state, err := step(r)
	if err != nil {
		return nil, err
	}
	return &pb.HarnessAuth{Harness: name, Auth: r.present(state)}, nil
}

func (s *Service) GetLogin(ctx context.Context, request *pb.GetLoginRequest) (*pb.GetLoginResponse, error) {
	login, err := s.with(request.GetHarness(), func(r *relay) (driver.LoginState, error) { return r.current(ctx) })
	return &pb.GetLoginResponse{Login: login}, err
}

func (s *Service) StartLogin(ctx context.Context, request *pb.StartLoginRequest) (*pb.StartLoginResponse, error) {
	login, err := s.with(request.GetHarness(), func(r *relay) (driver.LoginState, error) { return r.start(ctx) })
	return &pb.StartLoginResponse{Login: login}, err
}

func (s *Service) AnswerLogin(ctx context.Context, request *pb.AnswerLoginRequest) (*pb.AnswerLoginResponse, error) {
	login, err := s.with(request.GetHarness(), func(r *relay) (driver.LoginState, error) { return r.answer(ctx, request) })
	return &pb.AnswerLoginResponse{Login: login}, err
}

func (s *Service) CancelLogin(ctx context.Context, request *pb.CancelLoginRequest) (*pb.CancelLoginResponse, error) {
	login, err := s.with(request.GetHarness(), func(r *relay) (driver.LoginState, error) {
		r.close(ctx)
		r.announce(ctx)
		return driver.LoginState{}, nil
	})
	return &pb.CancelLoginResponse{Login: login}, err
}

// adopt puts a new login or key to use: the trouble is over, and the running CLIs hold the old one.
func (r *relay) adopt(ctx context.Context) error {
	if err := r.Outdate(ctx, r.name); err != nil {
		return err
	}
	return r.Log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(changeKind, r.name)
		return notice.Resolve(ctx, tx, notice.HarnessTopic(r.name))
	})
}

func (r *relay) announce(ctx context.Context) {
	if err := r.Log.Changed(ctx, changeKind, r.name); err != nil {
		slog.WarnContext(ctx, "announce a login", "harness", r.name, "error", err)
	}
}

// explain gives a driver's error as a fault.
func (r *relay) explain(err error) error {
	if _, isFault := fault.As(err); isFault || err == nil {
		return err
	}
	return fault.Upstream(CodeResponseInvalid, "The login of %s could not be followed: %v. Try again.", r.kind.Title, err)
}
