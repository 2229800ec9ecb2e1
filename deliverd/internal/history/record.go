package history

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/git"
)

// commitAll commits the edits made through BellTeam, and then those made to the files directly.
func (r *repository) commitAll(ctx context.Context) error {
	if err := r.commitEdits(ctx); err != nil {
		return err
	}
	return r.sweep(ctx)
}

// commitEdits makes one commit of each request's edits, with the files as that request left them.
func (r *repository) commitEdits(ctx context.Context) error {
	var last bot.Edit // The newest that is staged.
	var seen int64
	flush := func() error {
		if err := r.commit(ctx, last.AuthorID, last.At, ""); err != nil || seen == 0 {
			return err
		}
		return r.service.Bots.ForgetEdits(ctx, r.botID, seen)
	}
	for {
		edit, found, err := r.service.Bots.NextEdit(ctx, r.botID, seen)
		if err != nil {
			return err
		}
		if !found {
			return flush()
		}
		if file := fileAt(edit.Path, edit.Version); isKept(file.Path) && r.differs(file) {
			if edit.AuthorID == "" {
				if edit.AuthorID, _, err = r.authorAt(ctx, edit.At); err != nil {
					return err
				}
			}
			if len(r.staged) > 0 && (edit.RequestID != last.RequestID || edit.AuthorID != last.AuthorID) {
				if err := flush(); err != nil {
					return err
				}
			}
			if r.head == "" && len(r.staged) == 0 && file.Path != bot.FileName {
				// The bot was not created here, and its history begins with what it is.
				if err := r.commitProfile(ctx, byHand, ""); err != nil {
					return err
				}
			}
			r.stage(file)
			last = edit
		}
		seen = edit.Position
	}
}

// authorAt says who changed a file at some time: the bot if it was in a turn, which may be under way still.
func (r *repository) authorAt(ctx context.Context, at time.Time) (id string, underWay bool, err error) {
	inTurn, underWay, err := delivery.InTurnAt(ctx, r.service.Log, r.botID, at)
	if inTurn {
		return r.botID, underWay, err
	}
	return byHand, false, err
}

// sweep commits the kept files that were changed directly, except those that a turn is still at work on.
func (r *repository) sweep(ctx context.Context) error {
	files, err := keptFiles(r.folder)
	if err != nil {
		return err
	}
	changed := r.changedFiles(files)
	// An edit that has come meanwhile has an author of its own.
	if newer, err := r.service.Bots.LastEdit(ctx, r.botID); err != nil {
		return err
	} else if newer > 0 {
		return r.commitAll(ctx)
	}
	byAuthor, complete := map[string][]git.File{}, true
	for _, file := range changed {
		author, underWay, err := r.authorAt(ctx, r.changedAt(file.Path))
		switch {
		case err != nil:
			return err
		case r.head == "":
			byAuthor[byHand] = append(byAuthor[byHand], file)
		case underWay:
			complete = false
		default:
			byAuthor[author] = append(byAuthor[author], file)
		}
	}
	for _, author := range []string{byHand, r.botID} {
		for _, file := range byAuthor[author] {
			r.stage(file)
		}
		if err := r.commit(ctx, author, time.Now(), ""); err != nil {
			return err
		}
	}
	if complete {
		r.ledger.swept = fingerprint(files)
	}
	return nil
}

// changedFiles gives the removals first, since a folder may have taken a file's name.
func (r *repository) changedFiles(present []keptFile) (changed []git.File) {
	missed := maps.Clone(r.tree)
	for _, kept := range present {
		delete(missed, kept.path)
		if file, err := r.read(kept.path); err == nil && r.differs(file) {
			changed = append(changed, file)
		}
	}
	for name, entry := range missed {
		if _, err := r.folder.Lstat(name); errors.Is(err, fs.ErrNotExist) && entry.IsFile() && isKept(name) {
			changed = append(changed, git.File{Path: name})
		}
	}
	slices.Reverse(changed)
	return changed
}

// changedAt gives the time of a file, or for one that is gone that of the nearest folder.
func (r *repository) changedAt(name string) time.Time {
	for ; name != "."; name = path.Dir(name) {
		if info, err := r.folder.Lstat(name); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}
