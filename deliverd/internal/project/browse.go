package project

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"bellteam/deliverd/internal/reach"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/runner/sandbox"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codePathInvalid = "PROJECT_PATH_INVALID"
	maxEntries      = 1000
	maxTextBytes    = 512 << 10
	maxPictureBytes = 2 << 20
)

// pictureTypes leave out SVG, which is shown as text.
var pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

func (s Service) BrowseProject(ctx context.Context, request *pb.BrowseProjectRequest) (*pb.BrowseProjectResponse, error) {
	dir, _, err := s.workDir(ctx, request.GetBotId(), request.GetSeatId())
	if err != nil {
		return nil, err
	}
	file, info, err := open(dir, cmp.Or(request.GetPath(), "."))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.IsDir() {
		return list(dir, file)
	}
	return &pb.BrowseProjectResponse{File: preview(file, info.Size())}, nil
}

// open opens a plain file or a folder in dir, which has no link in its own path. A link is followed only within
// dir, and changing it meanwhile gains nothing.
func open(dir, name string) (*os.File, fs.FileInfo, error) {
	leadsOut := fault.Invalid(codePathInvalid, "%.200q leads out of the project, so it is not shown.", name)
	if !filepath.IsLocal(name) {
		return nil, nil, leadsOut
	}
	target, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return nil, nil, fault.NotFound("PROJECT_FILE_NOT_FOUND", "The project has no %.200q.", name)
	}
	if !runner.Holds(dir, target) {
		return nil, nil, leadsOut
	}
	// Without O_NONBLOCK, a named pipe would make this wait for ever.
	file, err := sandbox.OpenWithoutLinks(target, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY)
	if err != nil {
		return nil, nil, fault.Invalid(codePathInvalid, "%.200q cannot be opened: %v.", name, cmp.Or(errors.Unwrap(err), err))
	}
	info, err := file.Stat()
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, nil, fault.Invalid(codePathInvalid, "%.200q is neither a file nor a folder.", name)
	}
	return file, info, nil
}

func list(dir string, folder *os.File) (*pb.BrowseProjectResponse, error) {
	names, err := folder.Readdirnames(0)
	names = slices.DeleteFunc(names, func(name string) bool { return name == ".git" })
	slices.Sort(names)
	response := &pb.BrowseProjectResponse{MoreEntries: int32(max(0, len(names)-maxEntries))}
	for _, name := range names[:min(len(names), maxEntries)] {
		entry := &pb.ProjectEntry{Name: printable(name)}
		// Nothing is told of what a link leads to outside.
		if target, err := filepath.EvalSymlinks(filepath.Join(folder.Name(), name)); err == nil && runner.Holds(dir, target) {
			if info, err := os.Lstat(target); err == nil && info.IsDir() {
				entry.Folder = true
			} else if err == nil {
				entry.Size = info.Size()
			}
		}
		response.Entries = append(response.Entries, entry)
	}
	slices.SortStableFunc(response.Entries, func(a, b *pb.ProjectEntry) int {
		switch {
		case a.GetFolder() == b.GetFolder():
			return strings.Compare(strings.ToLower(a.GetName()), strings.ToLower(b.GetName()))
		case a.GetFolder():
			return -1
		}
		return 1
	})
	return response, err
}

func preview(file *os.File, size int64) *pb.FilePreview {
	shown, start := &pb.FilePreview{Size: size}, make([]byte, 512)
	count, _ := file.ReadAt(start, 0) // It may be shorter.
	switch kind := http.DetectContentType(start[:count]); {
	case !slices.Contains(pictureTypes, kind):
		shown.Text, shown.Unshown = readText(file, maxTextBytes)
	case size > maxPictureBytes:
		shown.Unshown = pb.Unshown_UNSHOWN_LARGE
	default:
		content, _ := io.ReadAll(io.LimitReader(file, maxPictureBytes))
		shown.Image = "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content)
	}
	return shown
}

// readText gives a file's content, or why that is not shown. As in git, a zero byte makes it binary.
func readText(file io.Reader, limit int) (string, pb.Unshown) {
	content, _ := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	switch {
	case bytes.IndexByte(content, 0) >= 0:
		return "", pb.Unshown_UNSHOWN_BINARY
	case len(content) > limit:
		return "", pb.Unshown_UNSHOWN_LARGE
	}
	return printable(string(content)), pb.Unshown_UNSHOWN_UNSPECIFIED
}

func (Service) ListServerFolders(_ context.Context, request *pb.ListServerFoldersRequest) (*pb.ListServerFoldersResponse, error) {
	home, _ := os.UserHomeDir() // Without one, it begins at the top.
	dir := filepath.Clean(cmp.Or(request.GetPath(), home, "/"))
	if !filepath.IsAbs(dir) {
		return nil, fault.Invalid(reach.CodeProjectInvalid, "%.200q is not an absolute path, such as /srv/projects.", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fault.Invalid(reach.CodeProjectInvalid, "The folder %.200q cannot be opened: %v.", dir, errors.Unwrap(err))
	}
	response := &pb.ListServerFoldersResponse{Path: dir}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err != nil || !info.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		_, err := os.Lstat(filepath.Join(path, ".git"))
		response.Folders = append(response.Folders, &pb.ServerFolder{Path: printable(path), Repository: err == nil})
		if len(response.GetFolders()) == maxEntries {
			break
		}
	}
	return response, nil
}
