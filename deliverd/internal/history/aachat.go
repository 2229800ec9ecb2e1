package history

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"bellteam/deliverd/internal/git"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// earlyIdentityFile is where aachat's first agents had their character.
	earlyIdentityFile = "CLAUDE.md"
	aachatFactsFile   = "environment.yaml"
	// longIdentityFile takes a character that does not fit in a profile.
	longIdentityFile = "docs/character.md"
	maxProfileText   = 8000
)

var aachatProfileFiles = []string{identityFile, earlyIdentityFile, aachatFactsFile}

// aachatPlace says where a file of an aachat agent goes, so that search and every harness find it.
// Memories and notes have no subfolders.
func aachatPlace(name string, tree map[string]git.Entry) string {
	place := name
	if rest, ok := strings.CutPrefix(name, ".claude/skills/"); ok {
		place = ".agents/skills/" + rest
	} else if rest, ok := strings.CutPrefix(name, "knowledge/"); ok {
		place = "rag/notes/" + strings.ReplaceAll(rest, "/", "--")
	} else if rest, ok := strings.CutPrefix(name, "memory/"); ok && !isKept(name) {
		place = "memory/entries/" + strings.ReplaceAll(rest, "/", "--")
	}
	if tree[place].IsFile() {
		return name
	}
	return place
}

// readAachatProfile makes a profile of the agent's character and of environment.yaml.
func (from *source) readAachatProfile(remote git.Remote) error {
	name := identityFile
	if !from.files[name].IsFile() {
		name = earlyIdentityFile
	}
	if !from.files[name].IsFile() {
		return fault.Invalid(codeCloneUnusable, "%s holds no bot: it has no bot.json, identity.md or CLAUDE.md.", remote)
	}
	character, err := userfile.Text(name, from.files[name].Content)
	if err != nil {
		return fault.Invalid(codeCloneUnusable, "%v.", err)
	}
	var facts struct{ Name, Description string }
	written, err := userfile.Text(aachatFactsFile, from.files[aachatFactsFile].Content)
	if err = cmp.Or(err, yaml.Unmarshal([]byte(written), &facts)); err != nil {
		return fault.Invalid(codeCloneUnusable, "The repository's %s cannot be read: %v.", aachatFactsFile, err)
	}
	if character = strings.TrimSpace(character); text.Length(character) > maxProfileText {
		from.files[name] = fileOf(longIdentityFile, []byte(character+"\n"), false)
		character = "Your character is in `" + longIdentityFile + "`. Read it before you first answer."
	}
	from.profile = &pb.BotProfile{
		Name: cmp.Or(facts.Name, strings.TrimSuffix(path.Base(remote.String()), ".git")), Harness: "claude",
		Role: text.Cut(strings.TrimSpace(facts.Description), maxProfileText), ProfileText: character,
	}
	return nil
}
