package importer

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"google.golang.org/protobuf/proto"

	"bellteam/internal/store/layout"
)

// Whatever a crash has left on a line, a whole record that is glued to its end is read, and once.
func FuzzGluedRecords(f *testing.F) {
	for _, seed := range []string{``, `{"schema":"a","message":"torn`, `{"schema":"a"} {"schema":"b"}x`, `{"schema":"a","image_assets":[`, "{\"message\":\"\xe3\x81", "\x00\x00"} {
		f.Add(seed, `say {"schema":"x"}`)
	}
	f.Fuzz(func(t *testing.T, before, said string) {
		const schema = "the whole one"
		quoted, err := json.Marshal(said)
		if err != nil {
			t.Skip("the text is not UTF-8")
		}
		line := strings.TrimSpace(before) + `{"schema":"` + schema + `","message":` + string(quoted) + `}`
		var read []Message
		im := newImport(Config{Source: "/nowhere", Remarks: io.Discard})
		err = readRecords(im, Place{}, []byte(line), func(_ Place, record *Message) error {
			read = append(read, *record)
			return nil
		})
		if err != nil || len(read) == 0 {
			t.Fatalf("%q gives %v, %v", line, read, err)
		}
		if last := read[len(read)-1]; last.Schema != schema || last.Message != said {
			t.Fatalf("%q ends in %+v", line, last)
		}
		if !strings.Contains(before, "whole") && slices.IndexFunc(read, func(m Message) bool { return m.Schema == schema }) != len(read)-1 {
			t.Fatalf("%q gives its last record twice", line)
		}
	})
}

// Whatever a card's file holds, a card that is read can be stored, and has ids that can name files.
func FuzzImportedCards(f *testing.F) {
	f.Add(`{"botId":"mio","at":"2026-01-01T00:00:00Z","status":"answered","question":"Which?\ud83d","options":["a"],"answer":"a"}`)
	f.Add(`{"id":"s1","botId":"mio","roomId":"desk","at":"2026-01-01T00:00:00Z","status":"submitted","toolId":"weather","label":"Key"}`)
	config := Config{Source: f.TempDir(), Root: "/nowhere", Remarks: io.Discard}
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(filepath.Join(config.Source, "card.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		im := newImport(config)
		im.names["mio"], im.cards = "Mio", map[string][]Card{}
		im.holders = map[string][]string{Bots: {"mio"}, Rooms: {"desk"}}
		im.readCards(".", asQuestion)
		im.readCards(".", im.asSecret)
		for _, card := range append(im.Cards(""), im.Cards("desk")...) {
			_, err := proto.Marshal(card.Card)
			if err != nil || !layout.IsID(card.GetId()) || card.GetToolId() != "" && !layout.IsID(card.GetToolId()) {
				t.Fatalf("%q gives %v, %v", content, card, err)
			}
		}
	})
}
