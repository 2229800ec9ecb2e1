package history

import (
	"strings"

	"bellteam/deliverd/internal/git"
	"bellteam/internal/content/frontmatter"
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
	written, err := userfile.Text(aachatFactsFile, from.files[aachatFactsFile].Content)
	if err != nil {
		return fault.Invalid(codeCloneUnusable, "%v.", err)
	}
	facts, ok := frontmatter.Parse(written)
	if !ok {
		return fault.Invalid(codeCloneUnusable, "The repository's %s must begin with a key, such as name.", aachatFactsFile)
	}
	if character = strings.TrimSpace(character); text.Length(character) > maxProfileText {
		from.files[name] = fileOf(longIdentityFile, []byte(character+"\n"), false)
		character = "Your character is in `" + longIdentityFile + "`. Read it before you first answer."
	}
	from.profile = &pb.BotProfile{
		Name: aachatName(facts.Find("name").Text(), remote), Harness: "claude",
		Role: text.Cut(facts.Find("description").Text(), maxProfileText), ProfileText: character,
	}
	return nil
}

// aachatName takes the repository's name where the file has none, or only calls its environment "default".
func aachatName(given string, remote git.Remote) string {
	if given != "" && !strings.EqualFold(given, "default") {
		return given
	}
	place := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(remote.String(), "/"), ".git"), "/")
	return place[strings.LastIndexAny(place, "/:")+1:]
}
