package sandbox

import (
	"fmt"
	"os"
	"runtime"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Within calls do on a thread that can open only what is in a folder. It is for a library that takes a path,
// where a bot could swap a part of that path for a link. The files that do has opened stay usable afterwards.
//
// The thread ends with the call. So do not use this in a process whose children end with the thread that started them.
func Within(folder *os.Root, do func() error) error {
	if Version() == 0 {
		return do()
	}
	dir, err := folder.Open(".")
	if err != nil {
		return err
	}
	defer dir.Close()
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // It is never unlocked, so no other goroutine gets the thread.
		if err := confineThread(dir); err != nil {
			result <- fmt.Errorf("apply Landlock: %w", err)
			return
		}
		result <- do()
	}()
	return <-result
}

func confineThread(dir *os.File) error {
	all := guarded(Rules{Landlock: oldest})
	set, err := landlock.LandlockCreateRuleset(all, 0)
	if err != nil {
		return err
	}
	defer unix.Close(set)
	rule := &landlock.PathBeneathAttr{AllowedAccess: writing & all.HandledAccessFS, ParentFd: int(dir.Fd())}
	if err := landlock.LandlockAddPathBeneathRule(set, rule, 0); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return landlock.LandlockRestrictSelf(set, 0)
}
