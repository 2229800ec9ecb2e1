package bot

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// Import writes the bot.json of each bot, whichever version it had, in today's form.
func Import(_ context.Context, im *importer.Import) error {
	for _, id := range im.Holders(importer.Bots) {
		name := path.Join(importer.Bots, id, FileName)
		profile, other, err := readOriginal(im.From(name))
		if err != nil {
			im.Broken(name, err)
			continue
		}
		err = im.Convert(name, func(string) error {
			im.Count("bots")
			if terminal := other["terminalId"]; terminal.Kind() == '"' && string(terminal) != `""` {
				im.Remark(importer.Place{Name: name}, "the bot worked on another computer. It now works here, without the files that are there")
			}
			return writeFile(im.Root.Bot(id), profile, other)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ImportPermissions gives the imported bots the server's default.
func ImportPermissions(ctx context.Context, im *importer.Import, log *changelog.Log) error {
	return log.Write(ctx, func(tx *changelog.Tx) error {
		for _, id := range im.Holders(importer.Bots) {
			if err := tx.Exec(ctx, `INSERT OR IGNORE INTO bots (id, permissions) VALUES (?, ?)`, id, serversPermissions); err != nil {
				return err
			}
		}
		return nil
	})
}

// TryOriginal gives the reason why a bot.json could not be imported, or nil.
func TryOriginal(path string) error {
	_, _, err := readOriginal(path)
	return err
}

func readOriginal(path string) (*pb.BotProfile, map[string]jsontext.Value, error) {
	var f anyVersion
	if err := importer.ReadJSON(path, &f); err != nil {
		return nil, nil, err
	}
	profile := f.profile()
	// The original was less strict about these, and none is worth setting a bot aside for.
	profile.Name, profile.Position = oneLine(profile.GetName()), oneLine(profile.GetPosition())
	if !slices.Contains(colors, strings.ToLower(strings.TrimSpace(profile.GetColor()))) {
		profile.Color = defaultColor
	}
	return profile, f.Other, tidy(profile)
}

func oneLine(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsControl), " ") }
