package skill

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"bellteam/deliverd/internal/git"
	"bellteam/deliverd/internal/reach"
	"bellteam/internal/store/userfile"
)

const fetchLimit = 2 * time.Minute

// fetch reads the skills of a repository's default branch, in a scratch repository.
func (s *Service) fetch(ctx context.Context, botID, url, within string) (map[string]tree, error) {
	remote, err := git.ParseRemote(url)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	confinement, err := s.Reaches.OfRepository(ctx, botID)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(s.Bots.Root.ThisRun(), "skills-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	confinement.Write = []string{reach.Resolve(scratch)}
	repo, err := git.Open(s.Bots.Root, scratch, "", confinement)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	head, err := repo.Fetch(ctx, remote)
	if err != nil {
		return nil, err
	}
	files, err := readSkillFiles(ctx, repo, head, within)
	if err != nil {
		return nil, err
	}
	return split(files, within, strings.TrimSuffix(path.Base(remote.URL), ".git"))
}

// readSkillFiles reads only what belongs to a skill, since the rest of a repository may be large.
func readSkillFiles(ctx context.Context, repo *git.Repo, commit, within string) (tree, error) {
	entries, err := repo.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(entries, func(name string, entry git.Entry) bool {
		return !entry.IsFile() || isLitter(name) || checkPath(name) != nil
	})
	folders := skillFolders(slices.Collect(maps.Keys(entries)), within)
	maps.DeleteFunc(entries, func(name string, _ git.Entry) bool { return ownerOf(name, folders) == "" })
	if len(entries) > maxFiles {
		return nil, errTooLarge
	}
	contents, err := repo.Contents(ctx, maxBytes, maxBytes, slices.Collect(maps.Values(entries))...)
	if err != nil {
		return nil, err
	}
	files, size := tree{}, 0
	for name, entry := range entries {
		content, fits := contents[entry.ID]
		if size += len(content); !fits || size > maxBytes {
			return nil, errTooLarge
		}
		files[name] = userfile.File{Content: content, Executable: entry.IsExecutable()}
	}
	return files, nil
}
