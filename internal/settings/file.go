package settings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// state is what is stored of one feature.
type state struct {
	enabled bool
	values  map[string]string
}

// document is settings.json: an object for each feature. What else it holds is kept.
type document map[string]any

func filePath(root layout.Root) string {
	return root.Path("shared", "tools", "bellteam-settings", "settings.json")
}

// readFile gives an empty document while there is no file.
func readFile(path string) (document, error) {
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

func writeFile(path string, doc document) error {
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

func (doc document) get(f feature) (s state, err error) {
	object, ok := lookup[map[string]any](doc, f.id)
	if !ok {
		return s, invalidFile("In settings.json, %s must be an object", f.id)
	}
	if s.enabled, ok = lookup[bool](object, "enabled"); !ok {
		return s, invalidFile("In settings.json, %s.enabled must be true or false", f.id)
	}
	s.values = map[string]string{}
	for _, field := range f.fields {
		value, ok := lookup[string](object, field.key)
		if !ok {
			return s, invalidFile("In settings.json, %s.%s must be text", f.id, field.key)
		}
		s.values[field.key] = strings.TrimSpace(value)
	}
	return s, nil
}

func (doc document) set(f feature, s state) {
	object, _ := lookup[map[string]any](doc, f.id)
	if object == nil {
		object = map[string]any{}
	}
	object[spelling(object, "enabled")] = s.enabled
	for _, field := range f.fields {
		object[spelling(object, field.key)] = s.values[field.key]
	}
	doc[spelling(doc, f.id)] = object
}

// Seed writes the first file from the environment's variables, if any is set and there is no file.
// A feature that they configure fully is switched on.
func Seed(root layout.Root, getenv func(string) string) error {
	if _, err := os.Lstat(filePath(root)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	doc, anySet := document{}, false
	for _, f := range features {
		s := state{values: map[string]string{}}
		for _, field := range f.fields {
			if value := strings.TrimSpace(getenv(field.variable)); value != "" {
				s.values[field.key], anySet = value, true
			}
		}
		s.enabled = len(s.values) > 0 && f.problem(s.values) == nil
		doc.set(f, s)
	}
	if !anySet {
		return nil
	}
	return writeFile(filePath(root), doc)
}
