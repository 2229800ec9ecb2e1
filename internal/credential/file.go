package credential

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// Path is the file's place within a data folder.
const Path = "state/credentials.json"

// File is the credentials of one data folder.
type File struct{ root layout.Root }

func In(root layout.Root) File { return File{root} }

var cache userfile.Cache[*State]

// Read gives the state as it is now, at the cost of one stat. The caller must not change it.
func (f File) Read() (*State, error) {
	return f.explain(cache.Get(f.root.Path(Path), f.load))
}

func (f File) load() (*State, error) {
	state := new(State)
	return state, userfile.ReadJSON(f.root.Path(Path), state)
}

func (f File) explain(state *State, err error) (*State, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return new(State), nil
	}
	if err != nil {
		// Whoever knocks gets this sentence, so it names no whole path.
		return nil, fault.Unavailable("CREDENTIALS_UNREADABLE",
			"The server cannot read its list of paired devices. Move %s out of the data folder, and run `bellteam open`.", Path)
	}
	return state, nil
}

// Check gives the device or the token that a secret belongs to. It is false for anything else.
func (f File) Check(secret string) (Credential, bool) {
	state, err := f.Read()
	if err != nil {
		return Credential{}, false
	}
	if found := state.BySecret(secret); found != nil && found.IsOwners() {
		return *found, true
	}
	return Credential{}, false
}

// Update saves what change makes of the state, unless change fails.
func (f File) Update(change func(*State) error) error {
	// A gateway that is finishing its requests runs beside the next one, so a mutex would not do.
	lock, err := os.OpenFile(f.root.ThisRun("credentials.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	state, err := f.explain(f.load())
	if err != nil {
		return err
	}
	state.Credentials = slices.DeleteFunc(state.Credentials, Credential.isSpent)
	if err := change(state); err != nil {
		return err
	}
	defer cache.Forget(f.root.Path(Path))
	err = userfile.WriteJSON(f.root.Path(Path), state)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fault.Unavailable("DISK_FULL", "The server's disk is full, so nothing was changed. Free some space and try again.")
	}
	return err
}

// IsFirstRun is true until the server has a bot, in the trash or not, or has paired a device. It looks at
// the bots' folders, since the answer must not depend on deliverd.
func (f File) IsFirstRun(state *State) bool {
	return !state.HasPaired && hasNoBots(f.root.Path("bots")) && hasNoBots(f.root.Path("trash", "bots"))
}

func hasNoBots(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return layout.IsID(entry.Name()) })
}
