// Package spool keeps uploads in files for as long as their request lasts, so that they pass to
// another daemon by path rather than inside a gRPC message.
package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/attachment"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// maxUploads keeps one body of tiny images from making millions of files.
const maxUploads = 1000

const largeBytes = 4 << 20

// Clear removes what a gateway that was killed has left behind. It does nothing while the previous
// gateway is still finishing an upload.
func Clear(dir string) error {
	lock, err := lockDir(dir, syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.EWOULDBLOCK) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	names, err := lock.Readdirnames(0)
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
	}
	return err
}

func lockDir(dir string, how int) (*os.File, error) {
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), how); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// Batch is the uploads of one request.
type Batch struct {
	Dir   string
	lock  *os.File // While it is held, Clear removes nothing.
	count int
	paths []string
}

// Take moves an Upload's data to a file. It leaves any other message alone.
func (b *Batch) Take(message proto.Message) error {
	upload, ok := message.(*pb.Upload)
	if !ok {
		return nil
	}
	data := upload.GetData()
	upload.Data = nil
	if len(data) == 0 {
		return b.admit() // It stays without a path, which its daemon refuses.
	}
	if len(data) > largeBytes {
		// Left to itself, the collector would let the remains of several large images pile up.
		defer debug.FreeOSMemory()
	}
	return b.Stream(upload, bytes.NewReader(data))
}

// Stream copies an upload's content to a file as it arrives. An upload with no name is an image.
func (b *Batch) Stream(upload *pb.Upload, content io.Reader) error {
	if err := b.admit(); err != nil {
		return err
	}
	path, size, err := b.write(io.LimitReader(content, attachment.MaxBytes+1))
	switch {
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		return fault.Unavailable(changelog.CodeDiskFull,
			"The server's disk is full, so nothing was sent. Free some space and try again.")
	case err != nil:
		return fmt.Errorf("spool an upload: %w", err)
	case size > attachment.MaxBytes && upload.GetName() != "":
		return attachment.TooLarge(upload.GetName())
	case size > attachment.MaxBytes:
		return fault.Invalid("IMAGE_FILE_TOO_LARGE", "Image %d is larger than %d MiB. Send a smaller one.",
			b.count, attachment.MaxBytes>>20)
	}
	upload.Path = path
	return nil
}

func (b *Batch) admit() error {
	if b.count++; b.count > maxUploads {
		return fault.Invalid("IMAGE_INVALID", "A message holds at most %d images and files. Send the rest in another.", maxUploads)
	}
	return nil
}

func (b *Batch) write(content io.Reader) (path string, size int64, err error) {
	if b.lock == nil {
		err := os.MkdirAll(b.Dir, 0o700)
		if err == nil {
			b.lock, err = lockDir(b.Dir, syscall.LOCK_SH)
		}
		if err != nil {
			return "", 0, err
		}
	}
	file, err := os.CreateTemp(b.Dir, "upload-")
	if err != nil {
		return "", 0, err
	}
	b.paths = append(b.paths, file.Name())
	size, err = io.Copy(file, content)
	return file.Name(), size, errors.Join(err, file.Close())
}

func (b *Batch) Remove() {
	for _, path := range b.paths {
		_ = os.Remove(path)
	}
	if b.lock != nil {
		_ = b.lock.Close()
	}
}
