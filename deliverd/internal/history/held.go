package history

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path"
	"slices"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/git"
	"bellteam/deliverd/internal/notice"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	schedulesFile = "schedule.json"
	// maxHeld is more than anyone reads on a card.
	maxHeld = 256 << 10
)

// isHeld is true for the files that BellTeam itself would run. A clone's are not written to the folder
// until the owner has allowed them, so whatever the bot's permissions, nothing can run them before.
func isHeld(name string) bool {
	return slices.Contains([]string{"environment/env.sh", "environment/setup.sh", schedulesFile}, name)
}

// asText gives a held file as a card shows it, which is also how it is written.
func asText(file git.File) (git.File, error) {
	content, err := userfile.Text(file.Path, file.Content)
	if err != nil {
		return file, fault.Invalid(codeCloneUnusable, "%v.", err)
	}
	if len(content) > maxHeld {
		return file, fault.Invalid(codeCloneUnusable,
			"%s is over %d KiB, which is too long to show for approval.", file.Path, maxHeld>>10)
	}
	return fileOf(file.Path, []byte(content), false), nil
}

// hold opens a card, which is the file's only copy outside git.
func hold(ctx context.Context, tx *changelog.Tx, botID string, file git.File) error {
	proposal := &pb.Proposal{
		Title: file.Path, Reason: "This came with the clone. It runs only if you allow it.",
		Detail: string(file.Content), Format: pb.DetailFormat_DETAIL_FORMAT_COMMAND,
	}
	if file.Path == schedulesFile {
		proposal.Format = pb.DetailFormat_DETAIL_FORMAT_JSON
	}
	asked := card.Approval(rpc.DeriveID("held", botID, file.Path), botID, proposal)
	asked.OffersAlways = false
	if _, err := card.Open(ctx, tx, asked, ""); err != nil {
		return err
	}
	return tx.Exec(ctx, `INSERT OR IGNORE INTO held_files (card_id, bot_id) VALUES (?, ?)`, asked.GetId(), botID)
}

// releaseHeld writes the files whose cards have been allowed, and forgets those that were not.
func (s *Service) releaseHeld(ctx context.Context) {
	ids, err := sqlite.All(ctx, s.Log, sqlite.Column[string], `SELECT card_id FROM held_files`)
	var decided []*pb.Card
	if err == nil {
		decided, err = card.Closed(ctx, s.Log, ids)
	}
	for _, asked := range decided {
		err = cmp.Or(err, s.release(ctx, asked))
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("release a clone's files", "error", err)
	}
}

func (s *Service) release(ctx context.Context, asked *pb.Card) error {
	name, content := asked.GetProposal().GetTitle(), asked.GetProposal().GetDetail()
	allowed := asked.GetAnswer() == card.Allow
	err := s.Log.Write(ctx, func(tx *changelog.Tx) error {
		if !allowed || name == schedulesFile {
			return nil
		}
		// This spares a bot that has to ask a second card for the same text.
		return card.RecordScript(ctx, tx, asked.GetBotId(), path.Base(name), content, asked.GetId())
	})
	if err != nil {
		return err
	}
	var notPlaced *fault.Error
	if allowed {
		if err := s.place(asked.GetBotId(), fileOf(name, []byte(content), false)); err != nil {
			notPlaced = fault.Conflict("CLONE_FILE_NOT_PLACED",
				"The cloned %s of %s was not put in place: %v. Its card still has the text.", name, s.Bots.Name(asked.GetBotId()), err)
			notice.Report(ctx, s.Log, "held/"+asked.GetId(), notPlaced)
		}
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM held_files WHERE card_id = ?`, asked.GetId()); err != nil || notPlaced == nil {
			return err
		}
		return card.WithdrawBecause(ctx, tx, asked.GetId(), notPlaced.Proto())
	})
}

// place does not replace a file that the bot has come by meanwhile.
func (s *Service) place(botID string, file git.File) error {
	folder, err := os.OpenRoot(s.Bots.Root.Bot(botID))
	if err != nil {
		return err
	}
	defer folder.Close()
	r := repository{folder: folder}
	switch present, err := r.read(file.Path); {
	case err != nil, present.ID == file.ID:
		return err
	case present.IsFile():
		return os.ErrExist
	}
	return r.write(file)
}
