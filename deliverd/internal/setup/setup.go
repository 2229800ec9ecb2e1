// Package setup is the first run: the owner chooses an AI and signs it in, and a guide helps to make the team.
package setup

import (
	"context"
	"strings"
	"sync"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/login"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// Service serves SetupService.
type Service struct {
	Log        *changelog.Log
	Bots       bot.Editor
	Dispatcher *delivery.Dispatcher
	Logins     *login.Service

	// stepping is held from reading the file to writing it.
	stepping sync.Mutex
}

func (s *Service) GetSetup(ctx context.Context, _ *pb.GetSetupRequest) (*pb.GetSetupResponse, error) {
	p, err := s.read()
	if err != nil {
		return nil, err
	}
	var auth *pb.Auth
	if p.phase() == pb.SetupPhase_SETUP_PHASE_AUTHENTICATE {
		auth, err = s.auth(ctx, p.Harness)
	}
	return &pb.GetSetupResponse{Setup: p.present(auth)}, err
}

// ChooseHarness makes the guide, and starts a login if one is needed.
func (s *Service) ChooseHarness(ctx context.Context, request *pb.ChooseHarnessRequest) (*pb.ChooseHarnessResponse, error) {
	harness := strings.ToLower(strings.TrimSpace(request.GetHarness()))
	if _, err := login.Find(harness); err != nil {
		return nil, asSetupFault(err)
	}
	p, err := s.step(ctx, func(p *progress) error {
		if p.Started {
			return fault.Conflict("SETUP_ALREADY_STARTED", "The first run is past choosing an AI. Change a bot's AI in its profile.")
		}
		if p.Harness != harness {
			s.cancelLogin(ctx, p.Harness)
		}
		p.Harness, p.GuideID = harness, guideID
		// Saved first, or else a crash would leave a guide that passes for a team.
		if err := s.write(ctx, *p); err != nil {
			return err
		}
		return s.makeGuide(ctx, harness, request.GetLanguage())
	})
	if err != nil {
		return nil, err
	}
	auth, err := s.auth(ctx, harness)
	// Only for a CLI that is known to be signed out, since starting can end a login.
	if auth.GetStatus() == pb.AuthStatus_AUTH_STATUS_BLOCKED && login.IsRelayed(harness) {
		var started *pb.StartLoginResponse
		started, err = s.Logins.StartLogin(ctx, &pb.StartLoginRequest{Harness: harness})
		auth = started.GetLogin().GetAuth()
	}
	return &pb.ChooseHarnessResponse{Setup: p.present(auth)}, asSetupFault(err)
}

func (s *Service) AnswerSetupLogin(ctx context.Context, request *pb.AnswerSetupLoginRequest) (*pb.AnswerSetupLoginResponse, error) {
	p, err := s.read()
	if err != nil {
		return nil, err
	}
	if p.phase() != pb.SetupPhase_SETUP_PHASE_AUTHENTICATE {
		return nil, fault.Conflict("SETUP_AUTH_NOT_RUNNING", "The first run is not signing an AI in.")
	}
	answered, err := s.Logins.AnswerLogin(ctx, &pb.AnswerLoginRequest{Harness: p.Harness, Text: request.Text, Key: request.Key})
	return &pb.AnswerSetupLoginResponse{Setup: p.present(answered.GetLogin().GetAuth())}, asSetupFault(err)
}

func (s *Service) StartGuide(ctx context.Context, request *pb.StartGuideRequest) (*pb.StartGuideResponse, error) {
	p, err := s.step(ctx, func(p *progress) error {
		if p.Complete || p.Started && !s.openingFailed(ctx, *p) {
			return nil
		}
		if p.Harness == "" {
			return fault.Conflict("SETUP_HARNESS_REQUIRED", "Choose an AI first.")
		}
		guide, err := s.Bots.Get(ctx, p.GuideID)
		if fault.Is(err, bot.CodeNotFound) {
			return fault.Failed("SETUP_GUIDE_MISSING",
				"The guide has been deleted. Choose an AI again, or restore the guide from the trash.")
		} else if err != nil {
			return err
		}
		auth, err := s.auth(ctx, guide.GetProfile().GetHarness())
		if err != nil {
			return err
		}
		if auth.GetStatus() != pb.AuthStatus_AUTH_STATUS_AUTHENTICATED {
			return fault.Conflict("SETUP_AUTH_REQUIRED",
				"%s", strings.TrimSpace("The guide needs its AI to be signed in. "+auth.GetMessage()))
		}
		p.Started, p.Opening = true, rpc.DeriveID("opening", rpc.RequestID(ctx))
		// Once the guide has been asked, that is recorded even if the caller has hung up.
		return s.open(context.WithoutCancel(ctx), guide, p.Opening, request.GetLanguage())
	})
	return &pb.StartGuideResponse{Setup: p.present(nil)}, err
}

// CompleteSetup ends the guide's assignment. The guide stays, as a bot like any other.
func (s *Service) CompleteSetup(ctx context.Context, _ *pb.CompleteSetupRequest) (*pb.CompleteSetupResponse, error) {
	p, err := s.step(ctx, func(p *progress) error {
		if caller := rpc.PrincipalOf(ctx); !p.Started || p.GuideID == "" || caller.IsBot() && caller.BotID != p.GuideID {
			return fault.Conflict("SETUP_GUIDE_REQUIRED",
				"Only the guide, or the owner once the guide has started, can complete the first run.")
		}
		p.Complete = true
		return s.Bots.Assign(ctx, p.GuideID, "")
	})
	return &pb.CompleteSetupResponse{Setup: p.present(nil)}, err
}

// SkipSetup is for an owner who would rather make bots by hand.
func (s *Service) SkipSetup(ctx context.Context, _ *pb.SkipSetupRequest) (*pb.SkipSetupResponse, error) {
	p, err := s.step(ctx, func(p *progress) error {
		id, unused := p.GuideID, !p.Started
		p.Started, p.Complete = true, true
		if id == "" {
			return nil
		}
		if !unused {
			return s.Bots.Assign(ctx, id, "")
		}
		s.cancelLogin(ctx, p.Harness)
		p.GuideID = ""
		defer s.Dispatcher.Wake(id)
		if err := s.Bots.Delete(ctx, id); !fault.Is(err, bot.CodeNotFound) {
			return err
		}
		return nil
	})
	return &pb.SkipSetupResponse{Setup: p.present(nil)}, err
}

// step saves what change makes of the progress, unless it fails.
func (s *Service) step(ctx context.Context, change func(*progress) error) (progress, error) {
	s.stepping.Lock()
	defer s.stepping.Unlock()
	p, err := s.read()
	if err != nil {
		return p, err
	}
	if err := change(&p); err != nil {
		return p, err
	}
	return p, s.write(context.WithoutCancel(ctx), p)
}

func (s *Service) auth(ctx context.Context, harness string) (*pb.Auth, error) {
	found, err := s.Logins.GetLogin(ctx, &pb.GetLoginRequest{Harness: harness})
	return found.GetLogin().GetAuth(), asSetupFault(err)
}

func (s *Service) cancelLogin(ctx context.Context, harness string) {
	_, _ = s.Logins.CancelLogin(ctx, &pb.CancelLoginRequest{Harness: harness}) // It fails only where none was chosen.
}
