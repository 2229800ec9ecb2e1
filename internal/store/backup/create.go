package backup

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	"bellteam/internal/version"
)

const (
	scratchPrefix = ".bellteam-backup-"
	// A backup stops short of filling a disk, on which the server would refuse messages.
	minFree       = 200 << 20
	roomCheckStep = 32 << 20
)

type Config struct {
	Root layout.Root
	// Home is the owner's HOME for the CLIs. It goes into the archive as home/: whole if Logins is set, else its configuration.
	Home   string
	Logins bool
	Check  Checker
	// Warn is told of each file that could not be taken as it is.
	Warn func(name, trouble string)
}

// Create writes an archive that only its owner can read. The file appears when it is whole.
func Create(ctx context.Context, config Config, file string) (Result, error) {
	if err := checkReplaceable(file); err != nil {
		return Result{}, err
	}
	if _, err := os.Stat(config.Root.Importing()); err == nil {
		return Result{}, fmt.Errorf("an import into %s has not finished", config.Root)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(file), scratchPrefix)
	if err != nil {
		return Result{}, fmt.Errorf("cannot write to %s: %w", filepath.Dir(file), errors.Unwrap(err))
	}
	defer os.RemoveAll(scratch)
	p := &packer{Config: config, ctx: ctx, scratch: scratch, excluded: excluded}
	if !config.Logins {
		p.excluded = slices.Concat(excluded, logins)
	}
	for _, path := range []string{scratch, file, config.Home, string(config.Root)} {
		if info, err := os.Stat(path); err == nil {
			p.avoided = append(p.avoided, info)
		}
	}
	p.instant, err = capture(ctx, config.Root)
	defer p.instant.close()
	if err != nil {
		return Result{}, err
	}
	p.Manifest = Manifest{
		Format:  format,
		Version: version.String(),
		At:      time.Now().UTC().Truncate(time.Second),
		Root:    string(config.Root),
		Logins:  config.Logins,
	}
	partial := filepath.Join(scratch, "archive")
	if err := p.write(partial); err != nil {
		return Result{}, err
	}
	return p.Result, userfile.Move(partial, file)
}

// checkReplaceable lets a backup take the place of an earlier one, and of nothing else.
func checkReplaceable(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if _, _, _, err := openArchive(file); err == nil || info.Size() == 0 {
			return nil
		}
	}
	return fmt.Errorf("%s is there already and is no backup: name a new file, such as bellteam.tar.gz", path)
}

func (p *packer) write(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	disk := &diskWriter{ctx: p.ctx, file: file}
	buffer := bufio.NewWriterSize(disk, 256<<10)
	compressor, _ := gzip.NewWriterLevel(buffer, gzip.BestSpeed) // Only a bad level fails.
	p.archive = tar.NewWriter(compressor)
	manifest, err := json.Marshal(p.Manifest)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: manifestName, Size: int64(len(manifest)), Mode: 0o600, ModTime: p.At}
	if err := p.archive.WriteHeader(header); err != nil {
		return err
	}
	if _, err := p.archive.Write(manifest); err != nil {
		return err
	}
	if err := p.pack(); err != nil {
		return err
	}
	err = cmp.Or(p.archive.Close(), compressor.Close(), buffer.Flush(), file.Sync())
	p.Bytes = disk.written
	return err
}

// A diskWriter writes to a file for as long as ctx lasts and the disk has room to spare.
type diskWriter struct {
	ctx     context.Context
	file    *os.File
	written int64
}

func (w *diskWriter) Write(data []byte) (int, error) {
	before := w.written
	w.written += int64(len(data))
	if before/roomCheckStep != w.written/roomCheckStep {
		if err := checkRoom(w.file.Name(), 0); err != nil {
			return 0, err
		}
	}
	n, err := w.file.Write(data)
	return n, cmp.Or(err, w.ctx.Err())
}

// checkRoom refuses to write that many bytes beside path if little would be left.
func checkRoom(path string, bytes int64) error {
	var disk unix.Statfs_t
	if unix.Statfs(filepath.Dir(path), &disk) == nil && disk.Bavail*uint64(disk.Bsize) < uint64(bytes+minFree) {
		return errors.New("the disk has too little room: a backup leaves 200 MiB free")
	}
	return nil
}
