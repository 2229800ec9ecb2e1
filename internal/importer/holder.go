package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
)

// The kinds of holder, by the names of their folders.
const (
	Bots  = "bots"
	Rooms = "rooms"
)

// Holders gives the ids of the source's bots or rooms, in order.
func (im *Import) Holders(kind string) []string { return im.holders[kind] }

// Has reports whether a bot or room is among those being imported.
func (im *Import) Has(kind, id string) bool {
	_, found := slices.BinarySearch(im.holders[kind], id)
	return found
}

func isHolderID(id string) bool { return layout.IsID(id) && !speaker.IsReserved(id) }

func (im *Import) findHolders(kind string, folders []string, profile string) (ids []string) {
	for _, id := range folders {
		name := path.Join(kind, id)
		if info, err := os.Stat(im.From(name)); err == nil && !info.IsDir() {
			continue
		}
		_, missing := os.Stat(im.From(path.Join(name, profile)))
		_, notInTrash := im.target.Lstat(path.Join("trash", name))
		switch {
		case !isHolderID(id):
			im.Leave(name, "its name cannot be an id")
		case errors.Is(missing, fs.ErrNotExist):
			im.Leave(name, "it has no "+profile)
		case notInTrash == nil:
			im.Leave(name, "it was imported before, and is now in the trash")
		default:
			ids = append(ids, id)
		}
	}
	return ids
}

// list gives the names in a folder of the source, which may be missing.
func (im *Import) list(name string) (names []string) {
	entries, err := os.ReadDir(im.From(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		im.Leave(name, cause(err))
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Identity is someone as a record names them. Older records have only the id.
type Identity struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Position string `json:"position"`
	Role     string `json:"role"`
}

// Identify fills in what a record does not say of someone. A bot's name comes from its imported profile.
func (im *Import) Identify(who Identity) *pb.Identity {
	if _, known := im.names[who.ID]; !known && who.Name == "" && im.Has(Bots, who.ID) {
		var profile Identity
		_ = userfile.ReadJSON(im.Root.Path(Bots, who.ID, "bot.json"), &profile) // A broken one leaves the id.
		im.names[who.ID] = profile.Name
	}
	return &pb.Identity{Id: who.ID, Name: cmp.Or(who.Name, im.names[who.ID], who.ID), Position: who.Position, Role: who.Role}
}
