package room

import (
	"fmt"
	"path"
	"slices"

	"bellteam/internal/importer"
)

// Import writes a room's room.json, without the members that have been deleted.
func Import(im *importer.Import, id string) error {
	name := path.Join(importer.Rooms, id, fileName)
	profile, other, err := readFileWith(importer.ReadJSON, im.From(path.Dir(name)))
	if err != nil {
		im.Broken(name, err)
		return nil
	}
	return im.Convert(name, func(string) error {
		for _, member := range slices.Clone(profile.GetMemberIds()) {
			if !im.Has(importer.Bots, member) {
				im.Skip(importer.Place{Name: name}, fmt.Sprintf("the member %.80q has been deleted", member))
				RemoveMembers(profile, member)
			}
		}
		im.Count("rooms")
		return writeFile(im.Root.Room(id), profile, other)
	})
}
