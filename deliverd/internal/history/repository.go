package history

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/git"
	"bellteam/deliverd/internal/owner"
	"bellteam/deliverd/internal/prompt"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// byHand is the author of a file that was edited outside any turn of its bot.
	byHand = "hand"
	// git.AuthorDomain follows an author's id in its e-mail address.

	generated = "<!-- Generated from bot.json. Change the profile, not this file. -->\n\n"
)

// A repository is a bot's, while it is in use.
type repository struct {
	*git.Repo
	service *Service
	ledger  *ledger
	botID   string
	folder  *os.Root

	head string
	// tree is that of head, with what is staged.
	tree      map[string]git.Entry
	staged    []git.File
	replaced  map[string]git.Entry // What head has at the staged paths.
	committed bool
}

func (r *repository) load(ctx context.Context) (err error) {
	if r.head, err = r.Head(ctx); err == nil {
		r.tree, err = r.Tree(ctx, r.head)
	}
	r.replaced = map[string]git.Entry{}
	return err
}

func fileOf(name string, content []byte, executable bool) git.File {
	return git.File{Path: name, Entry: git.EntryOf(content, executable), Content: content}
}

// read gives a file as it is in the folder, which may be as removed.
func (r *repository) read(name string) (git.File, error) {
	now, err := bot.ReadVersion(r.folder, name)
	return fileAt(name, now), err
}

func fileAt(name string, version bot.Version) git.File {
	if !version.Exists {
		return git.File{Path: name}
	}
	return fileOf(name, version.Content, version.Executable)
}

// write replaces or removes a file in the folder. No link can lead it elsewhere.
func (r *repository) write(file git.File) error {
	if !file.IsFile() {
		err := r.folder.Remove(file.Path)
		if _, shelved := shelfOf(path.Dir(file.Path)); shelved {
			_ = r.folder.Remove(path.Dir(file.Path)) // It stays unless it is empty.
		}
		return err
	}
	mode, draft := fs.FileMode(0o600), path.Join(path.Dir(file.Path), ".bellteam-draft")
	if file.IsExecutable() {
		mode = 0o700
	}
	_ = r.folder.Remove(draft) // A crash may have left one.
	if err := cmp.Or(r.folder.MkdirAll(path.Dir(file.Path), 0o700), r.folder.WriteFile(draft, file.Content, mode)); err != nil {
		return err
	}
	return r.folder.Rename(draft, file.Path)
}

// differs is false also for a bot.json that is gone or broken, which is never committed.
func (r *repository) differs(file git.File) bool {
	if file.Entry == r.tree[file.Path] {
		return false
	}
	if file.Path != bot.FileName {
		return true
	}
	_, err := bot.ParseProfile(file.Content)
	return err == nil
}

func (r *repository) stage(file git.File) {
	if !r.differs(file) {
		return
	}
	if _, again := r.replaced[file.Path]; !again {
		r.replaced[file.Path] = r.tree[file.Path]
	}
	r.staged, r.tree[file.Path] = append(r.staged, file), file.Entry
	if file.Path == bot.FileName {
		r.stage(identityOf(profileIn(file.Content)))
	}
}

func identityOf(profile *pb.BotProfile) git.File {
	return fileOf(identityFile, []byte(generated+prompt.Identity(profile)), false)
}

// commit commits what is staged, if anything. Without a subject it says what has changed.
func (r *repository) commit(ctx context.Context, authorID string, at time.Time, subject string) (err error) {
	if len(r.staged) == 0 {
		return nil
	}
	if subject == "" {
		if subject, err = r.describe(ctx); err != nil {
			return err
		}
	}
	author := git.Signature{Name: r.service.nameOf(ctx, authorID), Email: authorID + git.AuthorDomain, At: at}
	if r.head, err = r.Commit(ctx, r.head, author, subject, r.staged); err != nil {
		return err
	}
	for _, file := range r.staged {
		if file.Path == identityFile {
			err = r.writeIdentity(file)
		}
	}
	r.staged, r.replaced, r.committed = nil, map[string]git.Entry{}, true
	return err
}

// writeIdentity leaves a file of that name which someone else has written.
func (r *repository) writeIdentity(file git.File) error {
	present, err := r.read(identityFile)
	if err != nil || present.IsFile() && !strings.HasPrefix(string(present.Content), generated) {
		return nil // What cannot be read is not ours either.
	}
	return r.write(file)
}

// commitProfile commits what is staged, and bot.json as it is in the folder.
func (r *repository) commitProfile(ctx context.Context, authorID, subject string) error {
	profile, err := r.read(bot.FileName)
	if err != nil {
		return err
	}
	r.stage(profile)
	return r.commit(ctx, authorID, time.Now(), subject)
}

// commitAsOwner makes one commit of all that this request has done, in place of the edits that it has left.
func (r *repository) commitAsOwner(ctx context.Context, subject string) error {
	if err := r.commitProfile(ctx, owner.ID, subject); err != nil {
		return err
	}
	return r.service.Bots.ForgetEditsOf(ctx, r.botID, rpc.RequestID(ctx))
}

func (s *Service) nameOf(ctx context.Context, authorID string) string {
	switch authorID {
	case byHand:
		return "By hand"
	case owner.ID:
		return s.Owner.Identity(ctx).GetName()
	}
	return s.Bots.Name(authorID)
}

// describe makes a subject such as "Change personality, role". The web app translates these words.
func (r *repository) describe(ctx context.Context) (string, error) {
	var nouns []string
	adds, removes := true, true
	for _, file := range r.staged {
		was := r.replaced[file.Path]
		adds, removes = adds && !was.IsFile(), removes && !file.IsFile()
		if s, shelved := shelfOf(file.Path); shelved {
			nouns = append(nouns, s.noun)
		}
		if file.Path != bot.FileName {
			continue
		}
		if !was.IsFile() {
			return "Create the bot", nil
		}
		contents, err := r.Contents(ctx, maxFile, maxFile, was)
		if err != nil {
			return "", err
		}
		for _, field := range changedFields(profileIn(contents[was.ID]), profileIn(file.Content)) {
			nouns = append(nouns, strings.ReplaceAll(string(field.Name()), "_", " "))
		}
	}
	slices.Sort(nouns)
	what := cmp.Or(strings.Join(slices.Compact(nouns), ", "), bot.FileName)
	switch {
	case adds:
		return "Add " + what, nil
	case removes:
		return "Remove " + what, nil
	}
	return "Change " + what, nil
}

// profileIn gives an empty profile for a bot.json that is broken, as one committed with git itself may be.
func profileIn(content []byte) *pb.BotProfile {
	profile, _ := bot.ParseProfile(content)
	return cmp.Or(profile, new(pb.BotProfile))
}
