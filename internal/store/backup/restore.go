package backup

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"bellteam/internal/store/database"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// staging is the folder within the root that takes the files until all of them have been checked.
const staging = ".restoring"

// Restore verifies an archive, and unpacks it into a root that is empty or not there.
func Restore(ctx context.Context, file string, root layout.Root, check Checker) (Result, error) {
	if err := checkEmpty(root); err != nil {
		return Result{}, err
	}
	archive, err := os.Open(file)
	if err != nil {
		return Result{}, err
	}
	defer archive.Close()
	if _, err := read(ctx, archive, func(*tar.Header, io.Reader) error { return nil }); err != nil {
		return Result{}, fmt.Errorf("%s: %w. Nothing was written", file, err)
	}
	if _, err := archive.Seek(0, io.SeekStart); err != nil {
		return Result{}, fmt.Errorf("%w: a backup is read twice, so it must be a file", err)
	}
	staged := root.Path(staging)
	if err := errors.Join(os.RemoveAll(staged), os.MkdirAll(staged, 0o700)); err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(staged)
	result, err := unpack(ctx, archive, staged, check)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w. Nothing was restored", file, err)
	}
	return result, moveIn(staged, root)
}

func checkEmpty(root layout.Root) error {
	entries, err := os.ReadDir(string(root))
	for _, entry := range entries {
		if name := entry.Name(); name != "lost+found" && name != staging {
			return fmt.Errorf("%s is not empty (it has %s): move it away, or name a new folder with --root", root, name)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// read gives each entry to take, and fails unless all are sound and so is the checksum.
func read(ctx context.Context, file io.Reader, take func(*tar.Header, io.Reader) error) (result Result, err error) {
	manifest, entries, rest, err := openArchive(bufio.NewReaderSize(file, 256<<10))
	if err != nil {
		return result, err
	}
	result.Manifest = manifest
	links := map[string]bool{}
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			if _, err = io.Copy(io.Discard, rest); err == nil {
				return result, nil
			}
		}
		if err != nil {
			return result, fmt.Errorf("it is damaged or cut short (%w)", err)
		}
		if err := checkEntry(header, links); err != nil {
			return result, err
		}
		if err := cmp.Or(take(header, entries), ctx.Err()); err != nil {
			return result, err
		}
		if header.Typeflag == tar.TypeReg {
			result.Files++
			result.Bytes += header.Size
		}
	}
}

// checkEntry refuses what no backup holds. links are the names of those that came before.
func checkEntry(header *tar.Header, links map[string]bool) error {
	if !filepath.IsLocal(header.Name) {
		return fmt.Errorf("%.200q leads out of the data folder", header.Name)
	}
	header.Name = path.Clean(header.Name)
	for name := header.Name; name != "."; name = path.Dir(name) {
		if links[name] {
			return fmt.Errorf("%.200q lies behind a link", header.Name)
		}
	}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeDir:
		return nil
	case tar.TypeSymlink:
		// The check of a database opens it and its log by name.
		links[header.Name] = true
		if !layout.Matches(header.Name, "state", databases+"*") {
			return nil
		}
	}
	return fmt.Errorf("%.200q is no plain file or folder", header.Name)
}

func unpack(ctx context.Context, archive io.Reader, staged string, check Checker) (Result, error) {
	folder, err := os.OpenRoot(staged)
	if err != nil {
		return Result{}, err
	}
	defer folder.Close()
	result, err := read(ctx, archive, func(header *tar.Header, content io.Reader) error { return extract(folder, header, content) })
	if err != nil {
		return result, err
	}
	return result, checkDatabases(ctx, layout.Root(staged), check)
}

func checkDatabases(ctx context.Context, root layout.Root, check Checker) error {
	for _, daemon := range database.Names(root) {
		err := database.Verify(ctx, root, daemon)
		if err == nil {
			err = check(ctx, root.Database(daemon))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", layout.Relative.Database(daemon), err)
		}
	}
	return nil
}

func extract(folder *os.Root, header *tar.Header, content io.Reader) error {
	mode := fs.FileMode(header.Mode).Perm()
	if err := folder.MkdirAll(path.Dir(header.Name), 0o700); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return cmp.Or(folder.MkdirAll(header.Name, 0o700), folder.Chmod(header.Name, mode|0o700))
	case tar.TypeSymlink:
		return folder.Symlink(header.Linkname, header.Name)
	}
	file, err := folder.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Chmod(mode), file.Close(), folder.Chtimes(header.Name, header.ModTime, header.ModTime))
}

func moveIn(staged string, root layout.Root) error {
	if err := userfile.SyncTree(staged); err != nil {
		return err
	}
	entries, err := os.ReadDir(staged)
	for _, entry := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(staged, entry.Name()), root.Path(entry.Name())))
	}
	return errors.Join(err, userfile.SyncDir(string(root)))
}
