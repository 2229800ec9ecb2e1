package userfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/store/userfile"
)

func read(t *testing.T, content string) (name string, err error) {
	path := filepath.Join(t.TempDir(), "bot.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var value struct {
		Name string `json:"name"`
	}
	err = userfile.ReadJSON(path, &value)
	return value.Name, err
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	for form, content := range map[string]string{
		"clean":      `{"name":"é"}`,
		"BOM, CRLF":  "\uFEFF{\r\n\t\"name\" : \"é\"\r\n}\r\n",
		"other case": `{"Name":"é"}`,
		"UTF-16":     "\xff\xfe{\x00\"\x00n\x00a\x00m\x00e\x00\"\x00:\x00\"\x00\xe9\x00\"\x00}\x00",
	} {
		if name, err := read(t, content); name != "é" || err != nil {
			t.Errorf("%s: got %q, %v", form, name, err)
		}
	}
}

func TestAFileThatCannotBeReadIsNamedWithItsLineAndCause(t *testing.T) {
	for content, want := range map[string]string{
		"{\r\n\"name\": \"a\"\r\n\"role\": 1}": "bot.json, line 3: invalid character",
		"{\n\"name\": 5}":                      `bot.json, line 2: the value at "/name" has the wrong type`,
		"{\n\"name\": \"\xe9\"}":               "bot.json, line 2: the text is not UTF-8",
		"":                                     "bot.json, line 1: unexpected EOF",
	} {
		if _, err := read(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestAWriteDoesNotBringBackARemovedFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "removed")
	err := userfile.Write(filepath.Join(dir, "schedule.json"), nil)
	if _, statErr := os.Stat(dir); err == nil || statErr == nil {
		t.Errorf("the write gave %v, and looking for the folder %v", err, statErr)
	}
}
