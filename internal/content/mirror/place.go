package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"bellteam/internal/content/shareddoc"
)

// Someone may save a file between the mirror's look at it and its replacement, or go on writing to
// it afterwards. So the old file is not dropped but set aside, in the same atomic step, and what
// turns up in it is saved like any other edit.

const draftFile = ownDir + "/draft"

// An aside is a file that has been taken out of its place.
type aside struct {
	file
	since time.Time
	// expected is the digest that it was thought to have.
	expected string
}

// asidePath puts an aside's details in its file name, so that a crash cannot lose them.
func asidePath(found file, since time.Time) string {
	return fmt.Sprintf("%s/%d.%s.%s.%s", ownDir, since.UnixMicro(), found.digest, found.name.Kind, found.name.Name)
}

func (p *pass) asides() (asides []aside, err error) {
	entries, err := p.readDir(ownDir)
	for _, entry := range entries {
		parts := strings.SplitN(entry.Name(), ".", 4)
		if len(parts) < 4 {
			continue
		}
		micros, timeErr := strconv.ParseInt(parts[0], 10, 64)
		name, nameErr := shareddoc.ParseName(parts[2], parts[3])
		if timeErr != nil || nameErr != nil {
			continue
		}
		where := path.Join(ownDir, entry.Name())
		asides = append(asides, aside{file{name, where, p.look(where)}, time.UnixMicro(micros), parts[1]})
	}
	return asides, err
}

// saveAsides saves what has turned up in the asides, and drops those that nobody can still be writing.
func (p *pass) saveAsides(ctx context.Context) error {
	asides, err := p.asides()
	for _, a := range asides {
		switch {
		case a.digest == "":
		case a.digest != a.expected && !a.isEmpty():
			base := a.expected
			if base == shareddoc.Digest("") { // Its writer began with the text before it was emptied.
				base = p.ledger[a.name.Key()].Digest
			}
			saved, saveErr := p.save(ctx, a.file, entry{Digest: base})
			if saveErr != nil {
				return saveErr
			}
			if a.digest = saved.Digest; a.digest != "" {
				err = errors.Join(err, p.root.Rename(a.path, asidePath(a.file, time.Now())))
				p.passAgainIn(writeTime)
			}
		case !p.mayBeOpen(a.since):
			err = errors.Join(err, p.root.Remove(a.path))
		}
	}
	return err
}

func (p *pass) draft(data []byte) error {
	_ = p.root.Remove(draftFile) // A crash may have left one.
	draft, err := p.root.OpenFile(draftFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	return errors.Join(err, draft.Sync(), draft.Close())
}

// create fails with fs.ErrExist if a file has appeared in its place.
func (p *pass) create(name shareddoc.Name, text string) error {
	if err := makeDir(p.root, name.Kind); err != nil {
		return err
	}
	if err := p.draft([]byte(text)); err != nil {
		return err
	}
	err := p.rename(draftFile, name.Path(), renameUnlessThere)
	if errors.Is(err, errors.ErrUnsupported) {
		return p.root.Rename(draftFile, name.Path())
	}
	return err
}

func (p *pass) replace(found file, text string) error {
	if err := p.draft([]byte(text)); err != nil {
		return err
	}
	side := asidePath(found, time.Now())
	if err := errors.Join(p.root.Chmod(draftFile, found.info.Mode().Perm()), p.root.Rename(draftFile, side)); err != nil {
		return err
	}
	p.passAgainIn(writeTime)
	err := p.rename(side, found.path, renameExchange)
	if errors.Is(err, errors.ErrUnsupported) { // In steps, between which the file is missing for an instant.
		if err = p.root.Rename(side, draftFile); err == nil {
			err = p.root.Rename(found.path, side)
		}
		if err == nil {
			err = p.root.Rename(draftFile, found.path)
		}
	}
	return err
}

func (p *pass) setAside(found file) error {
	p.passAgainIn(writeTime)
	return p.root.Rename(found.path, asidePath(found, time.Now()))
}

// rename is durable, so that after a power cut the ledger is never ahead of a file.
func (p *pass) rename(from, to string, flag uint32) error {
	fromDir, err := p.root.Open(path.Dir(from))
	if err != nil {
		return err
	}
	defer fromDir.Close()
	toDir, err := p.root.Open(path.Dir(to))
	if err != nil {
		return err
	}
	defer toDir.Close()
	if err := renameAt(int(fromDir.Fd()), path.Base(from), int(toDir.Fd()), path.Base(to), flag); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return toDir.Sync()
}
