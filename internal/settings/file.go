package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// State is what is stored of one feature, secrets included.
type State struct {
	Enabled bool
	Values  map[string]string
	// Problem is set for a feature that is switched on while a value is missing or wrong.
	Problem error
}

// Works reports whether the feature is switched on and has what it needs.
func (s State) Works() bool { return s.Enabled && s.Problem == nil }

// File is the path of settings.json. It is read anew for each call, so that a hand edit holds at once.
type File string

// In gives the file of a data folder.
func In(root layout.Root) File { return File(root.Server("settings.json")) }

func (file File) Get(id string) (State, error) {
	f, err := Find(id)
	if err != nil {
		return State{}, err
	}
	doc, err := file.read()
	if err != nil {
		return State{}, err
	}
	return doc.get(f)
}

// List gives every feature, without its secrets.
func (file File) List() (list []*pb.Setting, err error) {
	for _, f := range features {
		stored, err := file.Get(f.id)
		if err != nil {
			return nil, err
		}
		list = append(list, f.Describe(stored))
	}
	return list, nil
}

// Merge gives a feature as it is stored and as a change would leave it. It refuses a change that could not work.
func (file File) Merge(f Feature, enabled *bool, values map[string]string) (before, after State, err error) {
	if before, err = file.Get(f.id); err != nil {
		return before, after, err
	}
	after = State{Enabled: *cmp.Or(enabled, &before.Enabled), Values: maps.Clone(before.Values)}
	for key, value := range values {
		after.Values[key] = strings.TrimSpace(value)
	}
	if after.Enabled {
		err = f.problem(after.Values)
	}
	return before, after, err
}

// Save replaces one feature's state, and keeps the rest of the file.
func (file File) Save(f Feature, s State) error {
	doc, err := file.read()
	if err != nil {
		return err
	}
	doc.set(f, s)
	return file.write(doc)
}

// document is settings.json: an object for each feature. What else it holds is kept.
type document map[string]any

// read gives an empty document while there is no file.
func (file File) read() (document, error) {
	path := string(file)
	var doc document
	err := userfile.ReadJSON(path, &doc)
	if broken, ok := errors.AsType[*userfile.ParseError](err); ok {
		// The parser's own words can quote a piece of a secret.
		return nil, invalidFile("%s, line %d: this is not a valid JSON object", path, broken.Line)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, invalidFile("%v", err)
	}
	if doc == nil {
		doc = document{}
	}
	return doc, nil
}

func invalidFile(format string, args ...any) error {
	return fault.Conflict("FEATURE_FILE_INVALID", format+". Mend the file; it is not overwritten.", args...)
}

func (file File) write(doc document) error {
	path := string(file)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = userfile.WriteJSON(path, doc)
	}
	if err != nil {
		return fault.Unavailable("FEATURE_SAVE_FAILED", "The settings were not saved: %v.", err)
	}
	return nil
}

// spelling gives the key as the object has it, since keys match in any case.
func spelling(object map[string]any, key string) string {
	if _, exact := object[key]; !exact {
		for stored := range object {
			if strings.EqualFold(stored, key) {
				return stored
			}
		}
	}
	return key
}

// lookup gives the zero value for a key that is missing, and false for a value of another type.
func lookup[T any](object map[string]any, key string) (T, bool) {
	stored := object[spelling(object, key)]
	value, ok := stored.(T)
	return value, ok || stored == nil
}

func (doc document) get(f Feature) (s State, err error) {
	object, ok := lookup[map[string]any](doc, f.id)
	if !ok {
		return s, invalidFile("In settings.json, %s must be an object", f.id)
	}
	if s.Enabled, ok = lookup[bool](object, "enabled"); !ok {
		return s, invalidFile("In settings.json, %s.Enabled must be true or false", f.id)
	}
	s.Values = map[string]string{}
	for _, field := range f.fields {
		value, ok := lookup[string](object, field.key)
		if !ok {
			return s, invalidFile("In settings.json, %s.%s must be text", f.id, field.key)
		}
		s.Values[field.key] = strings.TrimSpace(value)
	}
	if s.Enabled {
		s.Problem = f.problem(s.Values)
	}
	return s, nil
}

func (doc document) set(f Feature, s State) {
	object, _ := lookup[map[string]any](doc, f.id)
	if object == nil {
		object = map[string]any{}
	}
	object[spelling(object, "enabled")] = s.Enabled
	for _, field := range f.fields {
		object[spelling(object, field.key)] = s.Values[field.key]
	}
	doc[spelling(doc, f.id)] = object
}

// Seed writes the first file from the environment's variables, if any is set and there is no file.
// A feature that they configure fully is switched on.
func (file File) Seed(getenv func(string) string) error {
	if _, err := os.Lstat(string(file)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	doc, anySet := document{}, false
	for _, f := range features {
		s := State{Values: map[string]string{}}
		for _, field := range f.fields {
			if value := strings.TrimSpace(getenv(field.variable)); value != "" {
				s.Values[field.key], anySet = value, true
			}
		}
		s.Enabled = len(s.Values) > 0 && f.problem(s.Values) == nil
		doc.set(f, s)
	}
	if !anySet {
		return nil
	}
	return file.write(doc)
}
