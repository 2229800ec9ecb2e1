package supervisor

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/network/socket"
	"bellteam/internal/store/layout"
)

const (
	// longestRunDir leaves room for a socket's name within the 103 bytes that macOS allows its path.
	longestRunDir = 54
	// lockWait is how long the daemons of a supervisor that was just killed may take to go.
	lockWait = 5 * time.Second
)

// IsUp reports whether a supervisor runs on the root.
func IsUp(root layout.Root) bool {
	conn, err := net.Dial("unix", root.Socket(daemon.Supervisor))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// claimRoot makes the data folder ours. The daemons inherit the lock that it returns, so the folder
// stays locked until the last of them has gone.
func (s *supervisor) claimRoot() (*os.File, error) {
	lock, err := Lock(s.Root)
	if err != nil {
		return nil, err
	}
	s.atExit(lock.Close)
	if _, err := os.Stat(s.Root.Importing()); err == nil {
		return nil, fmt.Errorf("an import has not finished: run `bellteam import` again, or remove %s to start with what is there",
			s.Root.Importing())
	}
	if err := MoveServerFiles(s.Root); err != nil {
		return nil, err
	}
	return lock, errors.Join(os.RemoveAll(s.Root.ThisRun()), socket.MakeSecret(s.Root), s.makeRunDir())
}

// Lock makes a data folder if need be, and keeps any server or import out of it until the file is closed.
func Lock(root layout.Root) (*os.File, error) {
	for _, dir := range []string{root.Path("state"), root.Path("logs")} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, fmt.Errorf("%w: choose a data folder that this user can write to with --root", err)
		}
	}
	lock, err := os.OpenFile(root.Path("state", "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	for deadline := time.Now().Add(lockWait); err == nil; time.Sleep(10 * time.Millisecond) {
		switch held := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
		case held == nil:
			return lock, nil
		case !errors.Is(held, syscall.EWOULDBLOCK):
			err = errors.Join(fmt.Errorf("lock %s: %w", lock.Name(), held), lock.Close())
		case IsUp(root) || time.Now().After(deadline):
			err = errors.Join(fmt.Errorf("BellTeam is already running on %s: "+
				"`bellteam status` shows it, and --root chooses another data folder", root), lock.Close())
		}
	}
	return nil, err
}

// makeRunDir makes the folder of sockets, and links to it where it cannot be within the root.
func (s *supervisor) makeRunDir() error {
	root, err := filepath.EvalSymlinks(string(s.Root))
	if err != nil {
		return err
	}
	link, dir := layout.Root(root).RunLink(), s.RunDir
	if dir == "" || dir == s.Root.RunLink() {
		dir = link
	}
	inTmp := dir == link && len(link) > longestRunDir
	if inTmp {
		// Not os.TempDir, which is long on macOS. The name is fixed so that a crash leaves no litter.
		dir = fmt.Sprintf("/tmp/bellteam-%d-%.8x", os.Getuid(), sha256.Sum256([]byte(root)))
	}
	if len(dir) > longestRunDir {
		return fmt.Errorf("--run-dir %s is too long for the sockets in it: use a path of at most %d bytes", dir, longestRunDir)
	}
	if info, err := os.Lstat(link); err == nil && info.IsDir() && dir == link {
		// It stays as it is, since deliverd tells from a dead seat's socket what to clean up after.
		// Only the mode may have been lost, as when the root was copied.
		return os.Chmod(link, 0o700)
	}
	if err := removeRunDir(link); err != nil {
		return err
	}
	if err := makePrivate(dir); err != nil || dir == link {
		return err
	}
	if inTmp {
		s.atExit(func() error { return removeRunDir(dir) })
	}
	s.atExit(func() error { return os.Remove(link) })
	return os.Symlink(dir, link)
}

// removeRunDir removes a link, or a folder that holds nothing but sockets.
func removeRunDir(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && info.IsDir() {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if entry.Type() == fs.ModeSocket {
				_ = os.Remove(filepath.Join(path, entry.Name()))
			}
		}
	} else if err == nil && info.Mode().IsRegular() {
		return fmt.Errorf("%s is a file, but BellTeam needs that name for its sockets: move it away", path)
	}
	if err := os.Remove(path); err != nil {
		return fmt.Errorf("%w: BellTeam needs that name for its sockets, so move it away", err)
	}
	return nil
}

// makePrivate makes a folder that only this user can enter.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("%w: choose a folder for the sockets with --run-dir", err)
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s is to hold the sockets, but is not a folder of this user's with mode 0700: "+
			"choose a new folder with --run-dir", dir)
	}
	return nil
}
