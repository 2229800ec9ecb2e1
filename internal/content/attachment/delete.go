package attachment

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// Locate gives the whole path that a kept image or file has now. stored is its path within the data folder as it was sent.
func Locate(root layout.Root, stored string) string {
	folder, name := holderOf(root, stored)
	return folder.Path(name)
}

func holderOf(root layout.Root, stored string) (folder userfile.Folder, name string) {
	base := filepath.Base(stored)
	sender, isAsset := strings.CutSuffix(stored, "/"+layout.Asset(base))
	if !isAsset {
		return userfile.Folder(root), stored
	}
	if botID, isBots := strings.CutPrefix(sender, "bots/"); isBots {
		return userfile.Folder(root.Holder(botID, base)), layout.Asset(base)
	}
	return userfile.Folder(root.Path(sender)), layout.Asset(base)
}

// Salvage moves what a bot has sent out of its folder, which is about to be removed for good.
func Salvage(root layout.Root, botID, folder string) error {
	for _, part := range []string{filepath.Dir(layout.Asset("")), layout.Asset("")} {
		if info, err := os.Lstat(filepath.Join(folder, part)); err != nil || !info.IsDir() {
			return nil //nolint:nilerr // It has sent nothing, or has put a link there.
		}
	}
	entries, err := os.ReadDir(filepath.Join(folder, layout.Asset("")))
	for _, entry := range entries {
		if name := layout.Asset(entry.Name()); entry.Type().IsRegular() {
			err = errors.Join(err, userfile.Move(filepath.Join(folder, name), filepath.Join(root.Departed(botID), name)))
		}
	}
	return err
}

// Remove deletes a kept image or file, and the links to it that bots were given.
func Remove(root layout.Root, stored string) error {
	readers, _ := os.ReadDir(root.Given("")) // There is none before a bot is first given something.
	for _, reader := range readers {
		err := os.Remove(filepath.Join(root.GivenFiles(reader.Name()), filepath.Base(stored)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// A bot may have put anything in its file's place, which must not keep the rest from going.
	folder, name := holderOf(root, stored)
	_ = folder.Remove(name)
	return nil
}
