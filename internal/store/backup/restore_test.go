package backup_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/store/backup"
	"bellteam/internal/store/layout"
)

func archive(t *testing.T, manifest string, entries ...tar.Header) []byte {
	var file bytes.Buffer
	compressor := gzip.NewWriter(&file)
	writer := tar.NewWriter(compressor)
	err := writer.WriteHeader(&tar.Header{Name: "bellteam-backup.json", Size: int64(len(manifest))})
	_, unwritten := writer.Write([]byte(manifest))
	for _, entry := range entries {
		err = errors.Join(err, writer.WriteHeader(&entry))
	}
	if err := errors.Join(err, unwritten, writer.Close(), compressor.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestARestoreWritesNothingOfAnArchiveThatIsNotSound(t *testing.T) {
	const manifest = `{"format":1}`
	outside, first := t.TempDir(), tar.Header{Name: "owner/profile.json"}
	link := func(name string) tar.Header {
		return tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: outside}
	}
	sound := archive(t, manifest, first)
	flipped := bytes.Clone(sound)
	flipped[len(flipped)-6] ^= 1
	for name, c := range map[string]struct {
		file  []byte
		cause string
	}{
		"empty":            {nil, "not a backup"},
		"no manifest":      {archive(t, "text"), "not a backup"},
		"newer":            {archive(t, `{"format":2,"version":"v9"}`), "v9"},
		"cut short":        {sound[:len(sound)-4], "cut short"},
		"a bit flipped":    {flipped, "damaged"},
		"upwards":          {archive(t, manifest, first, tar.Header{Name: "bots/../../x"}), "leads out"},
		"absolute":         {archive(t, manifest, first, tar.Header{Name: outside + "/x"}), "leads out"},
		"through a link":   {archive(t, manifest, first, link("bots/a"), tar.Header{Name: "bots/a/x"}), "behind a link"},
		"linked databases": {archive(t, manifest, first, link("state")), "no plain file"},
		"a hard link":      {archive(t, manifest, first, tar.Header{Name: "x", Typeflag: tar.TypeLink, Linkname: "../x"}), "no plain file"},
	} {
		t.Run(name, func(t *testing.T) {
			file, root := filepath.Join(t.TempDir(), "backup"), filepath.Join(outside, "root")
			if err := os.WriteFile(file, c.file, 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := backup.Restore(t.Context(), file, layout.Root(root), func(context.Context, string) error { return nil })
			if err == nil || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("the error is %v, want one that says %q", err, c.cause)
			}
			if written, _ := fs.Glob(os.DirFS(outside), "*"); len(written) > 0 {
				t.Errorf("%q was written", written)
			}
		})
	}
}
