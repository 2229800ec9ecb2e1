package memory

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"bellteam/deliverd/internal/shelf"
	"bellteam/internal/store/fts"
	"bellteam/internal/store/userfile"
)

func notesIn(t *testing.T) *shelf.Shelf[*note] {
	notes := &shelf.Shelf[*note]{
		Base: userfile.Folder(t.TempDir()), Folder: ".", Index: filepath.Join(t.TempDir(), "index.db"), Parse: parseNote,
		Report: func(_ context.Context, _ string, trouble error) { t.Error(trouble) },
	}
	t.Cleanup(func() { _ = notes.Close() })
	return notes
}

func write(t rapid.TB, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestANoteIsReadBackAsItWasWritten(t *testing.T) {
	notes := notesIn(t)
	awkward := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "---\n", "# ", "null", "2026-01-31", `"`, "a: b\r\n"}).Draw(t, "start") + rapid.String().Draw(t, "rest")
	})
	rapid.Check(t, func(t *rapid.T) {
		want := &note{ID: "n", Source: awkward.Draw(t, "source"), Tags: rapid.SliceOf(awkward).Draw(t, "tags"), CreatedAt: shelf.Time{Time: time.Unix(1, 0)}}
		if want.write(awkward.Draw(t, "title"), awkward.Draw(t, "body")) != nil {
			t.Skip("it is empty")
		}
		content, err := want.Markdown()
		if err != nil {
			t.Fatal(err)
		}
		write(t, notes.Path("n"), string(content))
		got, err := notes.Get("n")
		if err != nil || got.Title != want.Title || got.body != want.body || got.Source != want.Source ||
			!slices.Equal(got.Tags, want.Tags) || !got.CreatedAt.Equal(want.CreatedAt.Time) {
			t.Fatalf("%s\nis read as %+v, %v", content, got, err)
		}
	})
}

func TestALargeFolderIsIndexedAfreshAndThenScannedInTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		notes := notesIn(t)
		var scans []func(context.Context) error
		notes.Later = func(scan func(context.Context) error) { scans = append(scans, scan) }
		finds := func(word string, want int) {
			t.Helper()
			query, _ := fts.Parse(word)
			var found []*note
			err := notes.Use(t.Context(), func() (err error) {
				found, err = notes.Search(t.Context(), query)
				return err
			})
			if err != nil || len(found) != want {
				t.Fatalf("%s finds %d notes, want %d: %v", word, len(found), want, err)
			}
		}
		write(t, notes.Index, "This is no database, though it is long enough to be taken for the start of one.")
		for i := range 1200 {
			write(t, notes.Path(fmt.Sprint(i)), fmt.Sprintf("word%dx", i))
		}
		finds("word1199x", 1)

		if err := os.Remove(notes.Path("1199")); err != nil {
			t.Fatal(err)
		}
		write(t, notes.Path("7"), "edited by hand")
		time.Sleep(2 * time.Minute)
		finds("word1199x", 0)
		finds("word8x", 1)
		if len(scans) != 1 {
			t.Fatalf("%d scans were asked for, want 1", len(scans))
		}
		if err := scans[0](t.Context()); err != nil {
			t.Fatal(err)
		}
		finds("edited", 1)
		finds("word7x", 0)
	})
}

func TestANoteWithOneTagIsFoundEvenAfterItsIndexIsDamaged(t *testing.T) {
	notes := notesIn(t)
	write(t, notes.Path("n"), "---\nmine: [a\ntitle: Beds: raised\nyours: 1\ntags: garden\n---\nDig.")
	query, _ := fts.Parse("garden")
	var found []*note
	search := func() (err error) {
		found, err = notes.Search(t.Context(), query)
		return err
	}
	if err := errors.Join(notes.Use(t.Context(), search), notes.Close()); err != nil {
		t.Fatal(err)
	}
	index, err := os.ReadFile(notes.Index)
	if err != nil {
		t.Fatal(err)
	}
	const intact = 3 * 4096 // The schema and its version.
	write(t, notes.Index, string(index[:intact])+strings.Repeat("\xff", len(index)-intact))
	_ = notes.Use(t.Context(), search) // It may be the one that meets the damage.
	if err := notes.Use(t.Context(), search); err != nil || len(found) != 1 || found[0].Title != "Beds: raised" || len(found[0].Other) != 2 {
		t.Errorf("found %+v, %v", found, err)
	}
}
