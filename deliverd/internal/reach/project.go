package reach

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// CodeProjectInvalid is the fault of what cannot be made a bot's project.
const CodeProjectInvalid = "BOT_PROJECT_INVALID"

// Folders gives all the folders that the owner has given a bot, with its project.
func Folders(access *pb.BotAccess) []*pb.Folder {
	folders, project := slices.Clone(access.GetFolders()), access.GetProject()
	switch {
	case project == "":
		return folders
	case access.GetWorktree():
		return append(folders, &pb.Folder{Path: project}, &pb.Folder{Path: filepath.Join(project, ".git"), Write: true})
	}
	return append(folders, &pb.Folder{Path: project, Write: true})
}

// WorkDir gives the folder in which a seat works on its bot's project, or "" without one. seatID may be empty.
// A bot can replace a worktree with a link, so open it without following any.
func WorkDir(root layout.Root, access *pb.BotAccess, botID, seatID string) string {
	project := access.GetProject()
	if project == "" || !access.GetWorktree() {
		return project
	}
	// Two projects can have one name, and what was left in the worktree of the last one must stay.
	sum := sha256.Sum256([]byte(toStored(root, project)))
	name := fmt.Sprintf("%s-%x", filepath.Base(project), sum[:3])
	return filepath.Join(resolved(root.Worktrees(botID)), cmp.Or(seatID, botID), name)
}

// StatProject gives nil for a project that is missing, or that a link has taken the place of.
func StatProject(path string) fs.FileInfo {
	if info, err := os.Stat(path); err == nil && info.IsDir() && resolved(path) == path {
		return info
	}
	return nil
}

// CheckProject is CheckFolder for a project. It holds for a bot with full access too, which may be confined later.
func (s Service) CheckProject(given string) (string, error) {
	path, err := existingFolder(given, CodeProjectInvalid)
	if err != nil {
		return "", err
	}
	if reason := s.refusal(&pb.Folder{Path: path, Write: true}); reason != "" {
		return "", fault.Invalid(CodeProjectInvalid,
			"%.200q cannot be a project: %s. Choose another folder.", strings.TrimSpace(given), reason)
	}
	return path, nil
}
