package bots_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func skillText(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nDo it well.\n"
}

func zipOf(t *testing.T, files map[string]string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range files {
		file, err := archive.Create(name)
		expect.NoError(t, err)
		_, err = file.Write([]byte(content))
		expect.NoError(t, err)
	}
	expect.NoError(t, archive.Close())
	return out.Bytes()
}

// tarOfASkillWithALink has the skill "roses", with a script and a link to a file outside.
func tarOfASkillWithALink(t *testing.T) []byte {
	t.Helper()
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	for _, name := range []string{"./roses/skill.md", "./roses/cut.sh"} {
		expect.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: 4}))
		_, err := archive.Write([]byte("true"))
		expect.NoError(t, err)
	}
	expect.NoError(t, archive.WriteHeader(&tar.Header{Name: "./roses/link", Typeflag: tar.TypeSymlink, Linkname: t.TempDir()}))
	expect.NoError(t, archive.Close(), packed.Close())
	return out.Bytes()
}

func TestSkillsAreAddedFromFilesAndRepositoriesAndRemoved(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	skills, folder := "/api/bots/"+mio.ID+"/skills", filepath.Join(mio.Dir, ".agents", "skills")
	add := func(request systest.Object) *systest.Response { return s.Do("POST "+skills, request) }
	s.Get(skills).Is(`{"skills":[]}`)

	tea := []byte("\ufeff" + strings.ReplaceAll(skillText("Green Tea", "Brews sencha"), "\n", "\r\n"))
	for range 2 {
		add(systest.Object{"file": tea}).Has(201).
			Is(`{"skills":[{"name":"green-tea", "description":"Brews sencha", "path":".agents/skills/green-tea/SKILL.md"}]}`)
	}
	other := zipOf(t, map[string]string{"x/SKILL.md": skillText("green-tea", "Brews gyokuro"), "__MACOSX/x/SKILL.md": ""})
	add(systest.Object{"file": other}).Refuses(409, "SKILL_EXISTS")
	add(systest.Object{"file": other, "replace": true}).Has(201).Is(`{"skills":[{"description":"Brews gyokuro"}]}`)

	add(systest.Object{"file": tarOfASkillWithALink(t)}).Has(201).Is(`{"skills":[{"name":"roses"}]}`)
	script, err := os.Stat(folder + "/roses/cut.sh")
	expect.NoError(t, err)
	expect.Equal(t, "the script's mode", script.Mode(), 0o700)
	if _, err := os.Lstat(folder + "/roses/link"); err == nil {
		t.Error("the archive's link was made")
	}

	repository := systest.RepositoryOf(t, map[string]string{
		"skills/pdf/SKILL.md":    skillText("pdf", "Fills forms"),
		"skills/pdf/forms/w2.md": "Box 1",
		"drafts/xls/SKILL.md":    skillText("xls", "Sums"),
	})
	add(systest.Object{"url": repository, "folder": "skills/"}).Has(201).Is(`{"skills":[{"name":"pdf"}]}`)
	expect.Lines(t, systest.ReadFile(t, folder+"/pdf/forms/w2.md"), "Box 1")

	named := skillText("bad", "")
	for want, request := range map[string]systest.Object{
		"either":         {},
		"front matter":   {"file": []byte("Do it well.")},
		"not UTF-8":      {"file": []byte("---\nname: caf\xe9\n---")},
		"no SKILL.md":    {"url": repository, "folder": "docs"},
		"cannot be read": {"file": other[:40]},
		"leads out":      {"file": zipOf(t, map[string]string{"SKILL.md": named, "../../../out": ""})},
		"too large":      {"file": zipOf(t, map[string]string{"SKILL.md": named, "zeros": strings.Repeat("0", 32<<20)})},
		"two skills":     {"file": zipOf(t, map[string]string{"a/SKILL.md": named, "b/SKILL.md": named})},
	} {
		add(request).Refuses(400, "SKILL_INVALID", want)
	}
	add(systest.Object{"url": repository + "/missing"}).Refuses(502, "GIT_REMOTE_FAILED")

	for range 2 {
		s.Do("DELETE "+skills+"/roses", nil).Has(204)
	}
	s.Get(skills).Is(`{"skills":[{"name":"green-tea"}, {"name":"pdf"}]}`)
	mio.Ask("hello")
	expect.Mentions(t, systest.ReadFile(t, mio.Dir+"/AGENTS.md"), ".agents/skills/pdf/SKILL.md: Fills forms")

	// A link of the bot's does not lead the server out of its folder.
	outside := t.TempDir()
	expect.NoError(t, os.RemoveAll(folder), os.Symlink(outside, folder))
	add(systest.Object{"file": tea}).Refuses(409, "SKILL_NOT_SAVED")
	left, _ := os.ReadDir(outside)
	expect.Equal(t, "the files outside", len(left), 0)
}
