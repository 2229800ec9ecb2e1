package telegram

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wait"
	"bellteam/notifyd/internal/telegram/botapi"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// device is how cards and the changes to access name Telegram, and via is how messages do.
	device = "Telegram"
	via    = "telegram"

	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
)

// A session lasts from one change of the setup to the next.
type session struct {
	*Service
	setup *setup
	store store
	api   *botapi.Client
	words *words

	bots     pb.BotServiceClient
	messages pb.MessageServiceClient
	cards    pb.CardServiceClient
	control  pb.ControlServiceClient
	notices  pb.NoticeServiceClient
	rooms    pb.RoomServiceClient
	posts    pb.PostServiceClient

	// drafted wakes the inbox, and written the typing mark.
	drafted, written chan struct{}
	// posting is held from a message's sending until it is remembered.
	posting sync.Mutex
	// showing is held from a card's reading until it is shown, so that an older state never replaces a newer.
	// It is taken before posting.
	showing sync.Mutex
	// quietUntil is the time, in Unix milliseconds, before which Telegram has asked to be sent nothing.
	quietUntil atomic.Int64
}

func newSession(service *Service, current *setup) *session {
	return &session{
		Service:  service,
		setup:    current,
		store:    store{service.Log},
		bots:     pb.NewBotServiceClient(service.Deliverd),
		messages: pb.NewMessageServiceClient(service.Deliverd),
		cards:    pb.NewCardServiceClient(service.Deliverd),
		control:  pb.NewControlServiceClient(service.Deliverd),
		notices:  pb.NewNoticeServiceClient(service.Deliverd),
		rooms:    pb.NewRoomServiceClient(service.Roomd),
		posts:    pb.NewPostServiceClient(service.Roomd),
		drafted:  make(chan struct{}, 1),
		written:  make(chan struct{}, 1),
	}
}

// run returns when ctx ends, or when there is nothing to listen for.
func (s *session) run(ctx context.Context) {
	if !persist(ctx, "log a change to access", func() error { return s.logAccess(ctx) }) || s.setup.Token == "" {
		return
	}
	var err error
	if s.api, err = botapi.New(s.setup.Token); err != nil {
		s.health.note(ctx, receiving, fault.Invalid(codeTokenInvalid, "The Telegram bot's token is damaged. Save it again."))
		return
	}
	defer s.api.Close()
	if s.setup.Account == nil && !s.awaitPairing(ctx) {
		return
	}
	s.words = wordsFor(s.setup.Account.Language)

	ctx = rpc.WithPrincipal(ctx, rpc.Principal{Kind: rpc.KindOwner, Device: device})
	var workers sync.WaitGroup
	for name, conn := range map[string]grpc.ClientConnInterface{daemon.Deliverd: s.Deliverd, daemon.Roomd: s.Roomd} {
		workers.Go(func() {
			persist(ctx, "follow a change log for Telegram", func() error { return s.follow(ctx, name, conn) })
		})
	}
	workers.Go(func() { s.emptyInbox(ctx) })
	workers.Go(func() { s.showTyping(ctx) })
	workers.Go(func() { s.offerCommands(ctx) })
	persist(ctx, "read Telegram's updates", func() error { return s.readUpdates(ctx) })
	workers.Wait()
}

func (s *session) logAccess(ctx context.Context) error {
	if len(s.setup.Unlogged) == 0 {
		return nil
	}
	log := pb.NewAccessLogServiceClient(s.Deliverd)
	for _, change := range s.setup.Unlogged {
		_, err := log.RecordAccessChange(rpc.KeyedRequest(ctx, change.ID), &pb.RecordAccessChangeRequest{Change: &pb.AccessChange{
			Right:   pb.Right_RIGHT_TELEGRAM,
			Granted: change.Granted,
			Subject: change.Account,
			Device:  change.Device,
		}})
		if err != nil {
			return err
		}
	}
	s.setup.Unlogged = nil
	return s.setup.save(s.Root)
}

// persist repeats work, with growing pauses, until it succeeds. It is false if ctx has ended first.
func persist(ctx context.Context, what string, work func() error) bool {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := work()
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		if pause == firstPause {
			slog.WarnContext(ctx, "try again", "work", what, "error", err)
		}
		if !wait.For(ctx, pause) {
			return false
		}
	}
}

// call repeats a call to Telegram until it is answered or refused, and waits as long as a 429 says.
// Its error is a refusal, one that is not Telegram's, or that of ctx.
func (s *session) call(ctx context.Context, way direction, attempt func() error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if way == sending {
			wait.For(ctx, time.Until(time.UnixMilli(s.quietUntil.Load())))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err := attempt()
		failed, isTelegrams := errors.AsType[*botapi.Error](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !isTelegrams, botapi.IsRefusal(err):
			s.health.note(ctx, way, nil)
			return err
		case failed.RetryAfter > 0 && way == sending:
			s.quietUntil.Store(time.Now().Add(failed.RetryAfter).UnixMilli() + 1)
		case failed.RetryAfter > 0:
			wait.For(ctx, failed.RetryAfter)
		default:
			s.health.note(ctx, way, problemOf(failed))
			wait.For(ctx, pause)
		}
	}
}

// isFinal reports whether a daemon has answered with a fault that a repeat would get too.
func isFinal(err error) bool {
	refusal, isFault := fault.As(err)
	return isFault && !slices.Contains([]string{rpc.CodeUnavailable, changelog.CodeDiskFull, "SERVER_STOPPING"}, refusal.Code)
}
