package homes

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"bellteam/internal/store/userfile"
)

// ClaudeState is the file in which Claude Code mixes settings, parts of its login, and notes on each folder's work.
const ClaudeState = ".claude.json"

// The keys of ClaudeState that are the owner's to set, as of Claude Code 2.1.358.
var (
	claudeSettings = []string{"mcpServers", "env", "hasCompletedOnboarding", "autoCompactEnabled", "autoUpdates", "theme"}
	claudeLogin    = []string{"oauthAccount", "primaryApiKey"}
	// claudeFolderSettings are under "projects", for each folder.
	claudeFolderSettings = []string{"mcpServers", "enabledMcpjsonServers", "disabledMcpjsonServers", "disabledMcpServers", "allowedTools"}
)

type object = map[string]any

// parseObject keeps numbers as they are written.
func parseObject(text string) (parsed object, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err = decoder.Decode(&parsed); parsed == nil {
		parsed = object{}
	}
	return parsed, err
}

func (h Homes) readObject(name string) (object, error) {
	text, err := userfile.ReadText(filepath.Join(h.Owner, name))
	if err != nil {
		return object{}, err
	}
	return parseObject(text)
}

// placeClaudeState sets the owner's keys in the bot's file, and leaves the rest to the bot's Claude Code.
func (h Homes) placeClaudeState(home Home, botFolder string) error {
	owners, err := h.readObject(ClaudeState)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil // The bot keeps the last settings that were sound.
	}
	content, _ := home.ReadFile(ClaudeState) // A file that is missing or spoilt is made anew.
	before, _ := parseObject(string(content))
	state := maps.Clone(before)
	for _, key := range slices.Concat(claudeSettings, claudeLogin) {
		if value, set := owners[key]; set {
			state[key] = value
		} else if key == "mcpServers" || slices.Contains(claudeLogin, key) {
			delete(state, key)
		}
	}
	botFolder, _ = filepath.EvalSymlinks(botFolder)
	if chosen := only(child(child(owners, "projects"), botFolder), claudeFolderSettings); len(chosen) > 0 {
		projects := child(state, "projects")
		own := child(projects, botFolder)
		maps.Copy(own, chosen)
		projects[botFolder], state["projects"] = own, projects
	}
	if written, err := json.Marshal(state); err == nil {
		state, _ = parseObject(string(h.repoint(written, home)))
	}
	if reflect.DeepEqual(state, before) {
		return nil
	}
	return home.placeJSON(ClaudeState, state)
}

// ClaudeSettings gives the owner's ClaudeState without the login and the notes.
func (h Homes) ClaudeSettings() ([]byte, error) {
	state, err := h.readObject(ClaudeState)
	if err != nil {
		return nil, err
	}
	kept, projects := only(state, claudeSettings), child(state, "projects")
	for folder := range projects {
		projects[folder] = only(child(projects, folder), claudeFolderSettings)
	}
	kept["projects"] = projects
	return json.Marshal(kept)
}

// child gives a copy of the object under a key, or an empty one.
func child(parent object, key string) object {
	found, _ := parent[key].(object)
	copied := object{}
	maps.Copy(copied, found)
	return copied
}

func only(all object, keys []string) object {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	return kept
}
