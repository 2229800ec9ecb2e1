// Package history keeps each bot as a git repository of what makes it itself. It follows the change
// log, and nothing that delivers a message knows of it.
package history

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"bellteam/internal/wait"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/git"
	"bellteam/deliverd/internal/notice"
	"bellteam/deliverd/internal/owner"
	"bellteam/deliverd/internal/reach"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// settle is how long after a change it is committed, which keeps git out of the way of the
	// request or the turn that made it.
	settle = 2 * time.Second
	// workLimit bounds one use of a repository, a push or a clone included.
	workLimit = 3 * time.Minute
)

// Service serves HistoryService.
type Service struct {
	Log     *changelog.Log
	Bots    *bot.Store
	Owner   *owner.Service
	Reaches reach.Service
	// Roster creates and changes bots as the owner would.
	Roster pb.BotServiceServer

	ledgers sync.Map // of *ledger, by bot id
}

// A ledger is held while a bot's repository is in use.
type ledger struct {
	sync.Mutex
	// swept is the fingerprint of the kept files when all of them were last committed.
	swept uint64
}

func (s *Service) ledgerOf(botID string) *ledger {
	found, _ := s.ledgers.LoadOrStore(botID, new(ledger))
	return found.(*ledger)
}

// Run commits shortly after each edit and each turn, and carries out the cards of clones, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	var working sync.WaitGroup
	defer working.Wait()
	var due sync.Map
	soon := func(botID string, afterTurn bool) {
		key := [2]any{botID, afterTurn}
		if _, waits := due.LoadOrStore(key, nil); waits {
			return
		}
		working.Go(func() {
			if !wait.For(ctx, settle) {
				return
			}
			due.Delete(key)
			if err := s.catchUp(ctx, botID, afterTurn); err != nil && ctx.Err() == nil {
				slog.Warn("commit a bot's changes", "bot", botID, "error", err)
			}
		})
	}
	err := s.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
		changed, delivery := seen.GetChange().GetChanged(), seen.GetChange().GetDelivery()
		switch {
		case seen.GetStart() != nil:
			s.releaseHeld(ctx)
			edited, err := s.Bots.WithEdits(ctx)
			for _, id := range edited {
				soon(id, false)
			}
			return err
		case changed.GetKind() == card.ChangeKind:
			s.releaseHeld(ctx)
		case changed.GetKind() == bot.HistoryKind:
			soon(changed.GetId(), false)
		case delivery.GetState() == pb.DeliveryState_DELIVERY_STATE_DELIVERED, delivery.GetState() == pb.DeliveryState_DELIVERY_STATE_FAILED:
			soon(delivery.GetBotId(), true)
		}
		return nil
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// catchUp starts no process unless there is something to commit. Edits that cannot be committed are
// dropped, or they would pile up: the files stay, and the next sweep that works takes them.
func (s *Service) catchUp(ctx context.Context, botID string, afterTurn bool) error {
	if !s.isPresent(ctx, botID) {
		return nil // Its edits wait until it is restored or mended.
	}
	through, err := s.Bots.LastEdit(ctx, botID)
	if err != nil {
		return err
	}
	if _, missing := git.Find(); missing == nil && (through > 0 || afterTurn && s.hasChanged(botID)) {
		err = s.use(ctx, botID, func(ctx context.Context, r *repository) error {
			if afterTurn {
				return r.commitAll(ctx)
			}
			return r.commitEdits(ctx)
		})
		// Nobody waits for this commit, so only a notice can tell that the history has stopped.
		if fault.Is(err, git.CodeUnusable) {
			if !s.isPresent(ctx, botID) {
				return nil // Its folder went to the trash during the commit.
			}
			notice.Report(ctx, s.Log, troubleTopic(botID), err)
		}
	}
	if through == 0 || ctx.Err() != nil {
		return err
	}
	return errors.Join(err, s.Bots.ForgetEdits(ctx, botID, through))
}

func (s *Service) isPresent(ctx context.Context, botID string) bool {
	_, err := s.Bots.Get(ctx, botID)
	return err == nil
}

func troubleTopic(botID string) string { return "history/" + botID }

func (s *Service) hasChanged(botID string) bool {
	book := s.ledgerOf(botID)
	book.Lock()
	defer book.Unlock()
	folder, err := os.OpenRoot(s.Bots.Root.Bot(botID))
	if err != nil {
		return false
	}
	defer folder.Close()
	files, err := keptFiles(folder)
	return err != nil || fingerprint(files) != book.swept
}

// use runs work alone on a bot's repository.
func (s *Service) use(ctx context.Context, botID string, work func(context.Context, *repository) error) error {
	if _, err := s.Bots.Get(ctx, botID); err != nil {
		return err
	}
	return s.open(ctx, botID, func(ctx context.Context, r *repository) error {
		if err := r.load(ctx); err != nil {
			return err
		}
		if r.head != "" && !r.tree[bot.FileName].IsFile() {
			return git.Unusable(r.folder.Name()+"/.git", "it is a repository of something else, with no "+bot.FileName)
		}
		return work(ctx, r)
	})
}

func (s *Service) open(ctx context.Context, botID string, work func(context.Context, *repository) error) (err error) {
	r := &repository{service: s, botID: botID, ledger: s.ledgerOf(botID)}
	r.ledger.Lock()
	defer r.ledger.Unlock()
	if r.folder, err = os.OpenRoot(s.Bots.Root.Bot(botID)); err != nil {
		return err
	}
	defer r.folder.Close()
	within, err := s.Reaches.OfRepository(ctx, botID)
	if err != nil {
		return err
	}
	if r.Repo, err = git.Open(s.Bots.Root, r.folder.Name(), excluded, within); err != nil {
		return s.Log.Explain(err)
	}
	defer r.Close()
	keepReadable(r.folder)
	limited, cancel := context.WithTimeout(ctx, workLimit)
	defer cancel()
	err = work(limited, r)
	if r.committed {
		notice.Report(ctx, s.Log, troubleTopic(botID), nil)
		err = errors.Join(err, s.Log.Changed(ctx, bot.HistoryKind, botID))
	}
	return s.Log.Explain(err)
}
