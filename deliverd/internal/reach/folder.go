package reach

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeFolderInvalid = "BOT_FOLDER_INVALID"
	maxFolders        = 100
)

// CheckFolder gives a folder as it is to be granted, with its links resolved, or a fault that says why it cannot be.
func (s Service) CheckFolder(folder *pb.Folder) (*pb.Folder, error) {
	given := strings.TrimSpace(folder.GetPath())
	path, err := existingFolder(given, codeFolderInvalid)
	if err != nil {
		return nil, err
	}
	checked := &pb.Folder{Path: path, Write: folder.GetWrite()}
	if reason := s.refusal(checked); reason != "" {
		return nil, fault.Invalid(codeFolderInvalid,
			"%.200q cannot be given to a bot: %s. Choose another folder, or give the bot full access.", given, reason)
	}
	return checked, nil
}

// existingFolder gives a folder's path without links, or a fault with this code.
func existingFolder(given, code string) (string, error) {
	given = strings.TrimSpace(given)
	if !filepath.IsAbs(given) {
		return "", fault.Invalid(code, "%.200q is not an absolute path, such as /srv/projects.", given)
	}
	info, err := os.Stat(given)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.Invalid(code,
			"There is no folder %.200q on the server. Create it first, or mount it into the container.", given)
	case err != nil:
		return "", fault.Invalid(code, "The folder %.200q cannot be opened: %v.", given, errors.Unwrap(err))
	case !info.IsDir():
		return "", fault.Invalid(code, "%.200q is a file. Give the folder that holds it.", given)
	}
	return resolved(given), nil
}

// CheckFolders is CheckFolder for a bot's new list, in which each folder then stands once. One that the bot has
// already passes as it is, so that an unplugged disk does not keep the owner from revoking another.
func (s Service) CheckFolders(wanted, granted []*pb.Folder) (checked []*pb.Folder, err error) {
	if len(wanted) > maxFolders {
		return nil, fault.Invalid(codeFolderInvalid, "A bot can have %d folders. Give it one that holds several.", maxFolders)
	}
	for _, folder := range wanted {
		covers := func(old *pb.Folder) bool {
			return old.GetPath() == folder.GetPath() && (old.GetWrite() || !folder.GetWrite())
		}
		if !slices.ContainsFunc(granted, covers) {
			if folder, err = s.CheckFolder(folder); err != nil {
				return nil, err
			}
		}
		if i := slices.IndexFunc(checked, func(other *pb.Folder) bool { return other.GetPath() == folder.GetPath() }); i >= 0 {
			checked[i].Write = checked[i].GetWrite() || folder.GetWrite()
		} else {
			checked = append(checked, folder)
		}
	}
	return checked, nil
}

// refusal says why no confined bot may have a folder, or gives "".
func (s Service) refusal(folder *pb.Folder) string {
	path, root := folder.GetPath(), resolved(string(s.Root))
	overlaps := func(other string) bool { return runner.Holds(path, other) || runner.Holds(other, path) }
	holds := func(other string) bool { return runner.Holds(path, other) }
	switch {
	case holds(root):
		return "it holds all of BellTeam's data"
	case runner.Holds(root, path) && !isSharedWork(root, path):
		return "it is a part of BellTeam's data, where only a folder that you have made in shared/ can be given"
	case overlaps(resolved(s.Home)):
		return "the CLIs' logins are there"
	case overlaps(resolved(s.Root.RunLink())):
		return "BellTeam's sockets are there"
	case slices.ContainsFunc([]string{"/proc", "/sys", "/dev"}, overlaps):
		return "it belongs to the kernel"
	case folder.GetWrite() && (holds(ownProgram()) || slices.ContainsFunc(s.programFolders(), holds)):
		return "the server runs programs from there, so a bot that wrote to it could leave its sandbox"
	}
	return ""
}

// isSharedWork reports whether a path in the data folder is in a folder of shared/ that is not BellTeam's own.
func isSharedWork(root, path string) bool {
	within, isShared := strings.CutPrefix(path, filepath.Join(root, "shared")+"/")
	top, _, _ := strings.Cut(within, "/")
	return isShared && !slices.Contains([]string{"tools", "memory", "rag"}, top)
}
