// Package telegram lets the owner talk to bots and rooms from one Telegram account.
//
// Service keeps the setup, and runs a session while there is something to listen for. A session has three kinds of
// worker: one reads Telegram's updates (updates.go), one for each chat passes the owner's messages on (inbox.go), and
// one for each daemon's change log sends its news to Telegram (news.go). Each saves how far it has come, after the work.
package telegram

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot/models"
	"google.golang.org/grpc"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/notifyd/internal/silence"
	"bellteam/notifyd/internal/telegram/botapi"
	"bellteam/notifyd/internal/voice"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeTokenInvalid = "TELEGRAM_TOKEN_INVALID"
	checkTimeout     = 10 * time.Second
)

// Service serves TelegramService.
type Service struct {
	Root     layout.Root
	Log      *changelog.Log
	Deliverd grpc.ClientConnInterface
	Roomd    grpc.ClientConnInterface
	Silence  silence.Service
	Voice    voice.Service

	health health
	// mu guards the rest. The setup is written only by the session, or under mu while none runs.
	mu sync.Mutex
	// life is the context of sessions.
	life context.Context
	// stop ends the session, if there is one, and waits for it.
	stop func()
}

// Start begins a session if Telegram is set up. Otherwise nothing runs until it is.
func (s *Service) Start(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.life = context.WithoutCancel(ctx)
	s.health.notices = pb.NewNoticeServiceClient(rpc.AsDaemon(s.Deliverd))
	s.startLocked()
}

// Close ends the session.
func (s *Service) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
	return nil
}

func (s *Service) startLocked() {
	s.stop = func() {}
	current, err := readSetup(s.Root)
	if err != nil {
		slog.Warn("start Telegram", "error", err)
		return
	}
	if current.Account == nil && !current.isPairing() && len(current.Unlogged) == 0 {
		return
	}
	ctx, cancel := context.WithCancel(s.life)
	var running sync.WaitGroup
	running.Go(func() { newSession(s, current).run(ctx) })
	s.stop = func() {
		cancel()
		running.Wait()
	}
}

// change edits the setup between two sessions.
func (s *Service) change(ctx context.Context, edit func(*setup) error) (*pb.Telegram, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
	defer s.startLocked()
	current, err := readSetup(s.Root)
	if err != nil {
		return nil, err
	}
	if err := edit(current); err != nil {
		return nil, err
	}
	if err := current.save(s.Root); err != nil {
		return nil, s.Log.Explain(err)
	}
	s.health.forget(ctx)
	if current.Account == nil {
		err = store{s.Log}.clear(ctx)
	}
	return current.view(), err
}

func (s *Service) GetTelegram(context.Context, *pb.GetTelegramRequest) (*pb.GetTelegramResponse, error) {
	current, err := readSetup(s.Root)
	if err != nil {
		return nil, err
	}
	view := current.view()
	if problem := s.health.problem(); problem != nil {
		view.Problem = problem.Proto()
	}
	return &pb.GetTelegramResponse{Telegram: view}, nil
}

func (s *Service) SetTelegramToken(ctx context.Context, request *pb.SetTelegramTokenRequest) (*pb.SetTelegramTokenResponse, error) {
	token := strings.TrimSpace(strings.TrimPrefix(request.GetToken(), "\ufeff"))
	me, err := checkToken(ctx, token)
	if err != nil {
		return nil, err
	}
	view, err := s.change(ctx, func(current *setup) error {
		if me.ID != current.BotID {
			current.unpair(rpc.PrincipalOf(ctx).Device)
		}
		current.Token, current.BotID, current.Username = token, me.ID, me.Username
		if current.Account == nil {
			current.beginPairing()
		}
		return nil
	})
	return &pb.SetTelegramTokenResponse{Telegram: view}, err
}

// checkToken asks Telegram whose token it is.
func checkToken(ctx context.Context, token string) (*models.User, error) {
	api, err := botapi.New(token)
	if err != nil {
		return nil, fault.Invalid(codeTokenInvalid,
			"That is not a Telegram bot's token. Copy the whole of it from BotFather: digits, a colon, and about 35 characters.")
	}
	defer api.Close()
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	me, err := api.Me(ctx)
	if failed, ok := errors.AsType[*botapi.Error](err); ok {
		return nil, problemOf(failed)
	}
	return me, err
}

func (s *Service) CreateTelegramCode(ctx context.Context, _ *pb.CreateTelegramCodeRequest) (*pb.CreateTelegramCodeResponse, error) {
	view, err := s.change(ctx, func(current *setup) error {
		switch {
		case current.Token == "":
			return fault.Conflict("TELEGRAM_OFF", "There is no Telegram bot yet. Save its token first.")
		case current.Account != nil:
			return fault.Conflict("TELEGRAM_PAIRED", "A Telegram account is paired already. Unpair it first.")
		}
		current.beginPairing()
		return nil
	})
	return &pb.CreateTelegramCodeResponse{Telegram: view}, err
}

func (s *Service) UnpairTelegram(ctx context.Context, _ *pb.UnpairTelegramRequest) (*pb.UnpairTelegramResponse, error) {
	_, err := s.change(ctx, func(current *setup) error {
		current.unpair(rpc.PrincipalOf(ctx).Device)
		return nil
	})
	return &pb.UnpairTelegramResponse{}, err
}

func (s *Service) DeleteTelegram(ctx context.Context, _ *pb.DeleteTelegramRequest) (*pb.DeleteTelegramResponse, error) {
	_, err := s.change(ctx, func(current *setup) error {
		current.unpair(rpc.PrincipalOf(ctx).Device)
		*current = setup{Unlogged: current.Unlogged}
		return nil
	})
	return &pb.DeleteTelegramResponse{}, err
}
