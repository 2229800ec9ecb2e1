package clihome

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/tailscale/hujson"

	"bellteam/internal/store/userfile"
)

// A jsonFile is edited in place, so that its order, spacing and comments stay.
type jsonFile struct {
	path, text string
	root       hujson.Value
	changed    bool
}

func (h Home) editJSON(name string, change func(*jsonFile) error) error {
	return h.edit(name, func(path, text string) (string, error) {
		f := &jsonFile{path: path, text: text}
		if strings.TrimSpace(text) == "" {
			f.text = "{}\n"
		}
		var err error
		if f.root, err = hujson.Parse([]byte(f.text)); err != nil {
			line, column := 1, 0
			_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column) // It has no typed error.
			_, reason, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
			return "", &userfile.ParseError{Path: path, Line: line, Reason: reason}
		}
		if err := f.ensure("", object{}); err != nil {
			return "", err
		}
		if err := change(f); err != nil || !f.changed {
			return text, err
		}
		return f.root.String(), nil
	})
}

// get gives the value at a JSON pointer, or nil.
func (f *jsonFile) get(pointer string) (value any) {
	if found := f.root.Find(pointer); found != nil {
		plain := found.Clone()
		plain.Standardize()
		_ = json.Unmarshal(plain.Pack(), &value) // It has been parsed.
	}
	return value
}

// ensure puts an empty object or list where there is nothing, and refuses a value of another type.
func (f *jsonFile) ensure(pointer string, empty any) error {
	switch present := f.get(pointer); {
	case present == nil && pointer != "":
		return f.patch("add", pointer, empty)
	case reflect.TypeOf(present) != reflect.TypeOf(empty):
		line := lineAt(f.text, f.root.Find(pointer).StartOffset)
		return &userfile.ParseError{Path: f.path, Line: line, Reason: fmt.Sprintf("the value at %q has the wrong type", pointer)}
	}
	return nil
}

func (f *jsonFile) patch(operation, pointer string, value any) error {
	patch, err := json.Marshal([]object{{"op": operation, "path": pointer, "value": value}})
	if err != nil {
		return err
	}
	f.changed = true
	return f.root.Patch(patch)
}

// set gives a value to the key at the end of a path, and makes the objects on the way.
func (f *jsonFile) set(value any, keys ...string) error {
	for i := 1; i < len(keys); i++ {
		if err := f.ensure(pointerTo(keys[:i]...), object{}); err != nil {
			return err
		}
	}
	if same(f.get(pointerTo(keys...)), value) {
		return nil
	}
	return f.patch("add", pointerTo(keys...), value)
}

// pointerTo gives the JSON pointer for a path of keys.
func pointerTo(keys ...string) (pointer string) {
	for _, key := range keys {
		pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
	}
	return pointer
}

// setServers does for JSON what setTOMLServers does.
func (f *jsonFile) setServers(wanted map[string]object) error {
	if err := f.ensure("/mcpServers", object{}); err != nil {
		return err
	}
	present, _ := f.get("/mcpServers").(object)
	for _, change := range serverChanges(present, wanted) {
		operation := "add"
		if change.entry == nil {
			operation = "remove"
		}
		if err := f.patch(operation, pointerTo("mcpServers", change.name), change.entry); err != nil {
			return err
		}
	}
	return nil
}

// setHook keeps one entry, known by a part of its command, in the list of an event's hooks. It appends
// and never reorders, because Codex ties its trust in a hook to the position.
func (f *jsonFile) setHook(event, knownBy string, entry object) error {
	list := "/hooks/" + event
	if err := f.ensure("/hooks", object{}); err != nil {
		return err
	}
	if err := f.ensure(list, []any{}); err != nil {
		return err
	}
	hooks, _ := f.get(list).([]any)
	for i, present := range hooks {
		switch {
		case same(present, entry):
			return nil
		case strings.Contains(canonical(present), knownBy):
			return f.patch("replace", fmt.Sprint(list, "/", i), entry)
		}
	}
	return f.patch("add", list+"/-", entry)
}

// canonical shows a value alike whether it comes from Go, JSON or TOML.
func canonical(value any) string {
	shown, _ := json.Marshal(value) // What cannot be shown equals nothing of ours.
	return string(shown)
}

func same(a, b any) bool { return canonical(a) == canonical(b) }
