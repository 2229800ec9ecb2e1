package backup

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"bellteam/internal/runner/sandbox"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
)

// A packer walks a data folder that is in use, and writes what it finds into an archive.
type packer struct {
	Config
	Result

	ctx      context.Context
	archive  *tar.Writer
	instant  *instant
	scratch  string
	excluded []string
	// excludedOfHome is for the bot's HOME that was entered last.
	excludedOfHome []string
	// avoided are the archive, the scratch folder, HOME and the root. None is packed as a part of another.
	avoided []fs.FileInfo
	// lastDatabase was packed as a snapshot, so the files beside it are not needed.
	lastDatabase string
}

// pack takes the databases first and the files after. A file is written before the row that names
// it, so none that a database needs can be missed.
func (p *packer) pack() error {
	for name, snapshot := range p.instant.databases {
		if err := p.packSnapshot(name, snapshot, p.Check); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := p.packPath(".", string(p.Root)); err != nil {
		return err
	}
	if !p.Logins {
		return p.packConfiguration()
	}
	if err := p.packPath("home", p.Home); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return fmt.Errorf("the AI CLIs' HOME is not at %s: name the server's with --home, or leave --logins out", p.Home)
}

func (p *packer) packPath(name, path string) error {
	folder, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return p.packFolder(name, folder)
}

func (p *packer) packFolder(name string, folder *os.Root) error {
	info, err := folder.Stat(".")
	if err != nil {
		return p.skipOrFail(name, err)
	}
	entries, err := fs.ReadDir(folder.FS(), ".")
	if err != nil {
		return p.skipOrFail(name, err)
	}
	if name != "." {
		if err := p.writeHeader(name+"/", info, ""); err != nil {
			return err
		}
	}
	if layout.Matches(name, botHomes...) {
		p.leaveOutOfHome(name)
	}
	children := p.instant.children(name, entries)
	// Git writes an object before anything points to it.
	if i := slices.Index(children, "objects"); i >= 0 {
		children = append(slices.Delete(children, i, i+1), "objects")
	}
	for _, child := range children {
		if err := cmp.Or(p.packChild(path.Join(name, child), folder), p.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) isExcluded(name string) bool {
	isGitLock := strings.HasSuffix(name, ".lock") && strings.Contains(name, "/.git/")
	if name == "home" || layout.Matches(name, p.excludedOfHome...) {
		return true
	}
	return isGitLock || layout.Matches(name, p.excluded...) || layout.Matches(name, databases, databases+"-*")
}

func (p *packer) packChild(name string, parent *os.Root) error {
	if p.isExcluded(name) {
		return nil
	}
	if folder := p.instant.folders[name]; folder != nil {
		return p.packFolder(name, folder)
	}
	base := path.Base(name)
	info, err := parent.Lstat(base)
	// A link at the top stands for a folder that has been moved to another disk.
	if linked, broken := os.Stat(p.Root.Path(name)); name == base && broken == nil && linked.IsDir() && !p.avoids(linked) {
		return p.packPath(name, p.Root.Path(name))
	}
	switch {
	case err != nil:
		return p.skipOrFail(name, err)
	case p.avoids(info):
	case info.IsDir():
		folder, err := parent.OpenRoot(base)
		if err != nil {
			return p.skipOrFail(name, err)
		}
		defer folder.Close()
		return p.packFolder(name, folder)
	case info.Mode().IsRegular():
		return p.packFile(name, parent)
	case info.Mode().Type() == fs.ModeSymlink:
		to, err := parent.Readlink(base)
		if err != nil {
			return p.skipOrFail(name, err)
		}
		return p.writeHeader(name, info, to)
	}
	return nil
}

func (p *packer) avoids(info fs.FileInfo) bool {
	return slices.ContainsFunc(p.avoided, func(avoided fs.FileInfo) bool { return os.SameFile(info, avoided) })
}

// skipOrFail skips a file that has gone since it was listed, and warns of a bot's file that cannot be read.
// Any other error fails the backup.
func (p *packer) skipOrFail(name string, err error) error {
	if refused, ok := errors.AsType[*fs.PathError](err); ok {
		err = refused.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, fs.ErrPermission) && strings.Count(name, "/") >= 2:
		p.Warn(name, "left out: "+err.Error())
	default:
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (p *packer) packFile(name string, parent *os.Root) error {
	base := path.Base(name)
	if database := strings.TrimSuffix(strings.TrimSuffix(name, "-wal"), "-shm"); database != name && database == p.lastDatabase {
		return nil
	}
	// A database that a bot's program has open would be torn by a plain copy.
	if _, err := parent.Lstat(base + "-wal"); err == nil {
		if snapshot, err := takeSnapshot(p.ctx, parent, base); err == nil {
			defer snapshot.Close()
			p.lastDatabase = name
			return p.packSnapshot(name, snapshot, nil)
		}
	}
	file, err := parent.OpenFile(base, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return p.skipOrFail(name, err)
	}
	defer file.Close()
	return p.writeFile(name, file)
}

// takeSnapshot is for a database in a folder that a bot writes. SQLite opens it by its path, and would follow a link
// that the bot has just put there to another bot's database, or the server's.
func takeSnapshot(ctx context.Context, folder *os.Root, name string) (snapshot *sqlite.Snapshot, err error) {
	err = sandbox.Within(folder, func() (err error) {
		if snapshot, err = sqlite.OpenSnapshot(ctx, filepath.Join(folder.Name(), name)); err != nil {
			return err
		}
		if err = snapshot.Take(ctx); err != nil {
			_ = snapshot.Close()
		}
		return err
	})
	return snapshot, err
}

// packSnapshot closes the snapshot early, since a database's log cannot be emptied while it is held.
func (p *packer) packSnapshot(name string, snapshot *sqlite.Snapshot, check Checker) error {
	copied := filepath.Join(p.scratch, "copy", path.Base(name))
	if err := os.Mkdir(filepath.Dir(copied), 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(filepath.Dir(copied))
	if snapshot.Size > roomCheckStep {
		if err := checkRoom(copied, snapshot.Size); err != nil {
			return err
		}
	}
	if err := cmp.Or(snapshot.CopyTo(copied), snapshot.Close()); err != nil {
		return err
	}
	// Without this check, damaged backups would replace the last good one within seven nights.
	if check != nil {
		if err := check(p.ctx, copied); err != nil {
			return fmt.Errorf("%w: `bellteam doctor` says what to do", err)
		}
	}
	file, err := os.Open(copied)
	if err != nil {
		return err
	}
	defer file.Close()
	return p.writeFile(name, file)
}

func (p *packer) writeFile(name string, file *os.File) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if err := p.writeHeader(name, info, ""); err != nil {
		return err
	}
	p.Files++
	n, err := io.CopyN(p.archive, file, info.Size())
	if errors.Is(err, io.EOF) { // The header has promised the size.
		p.Warn(name, "it shrank while it was read, so its end is zeros")
		_, err = p.archive.Write(make([]byte, info.Size()-n))
	}
	return err
}

func (p *packer) writeHeader(name string, info fs.FileInfo, link string) error {
	header := &tar.Header{
		Name:     name,
		Typeflag: tar.TypeReg,
		Linkname: link,
		Mode:     int64(info.Mode().Perm()),
		ModTime:  info.ModTime(),
		Format:   tar.FormatPAX,
	}
	switch {
	case info.IsDir():
		header.Typeflag = tar.TypeDir
	case link != "":
		header.Typeflag = tar.TypeSymlink
	default:
		header.Size = info.Size()
	}
	return p.archive.WriteHeader(header)
}
