package owner

import (
	"context"
	"os"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/importer"
	pb "bellteam/proto/bellteam/v1"
)

// Import brings over the profile. It takes the place of one that holds only a time zone, as does that
// of a server whose page has merely been opened.
func Import(_ context.Context, im *importer.Import) error {
	const name = "owner/profile.json"
	if _, err := os.Stat(im.From(name)); err != nil {
		return nil
	}
	profile, other, err := readFileWith(importer.ReadJSON, im.From(name))
	if err != nil {
		im.Broken(name, err)
		return nil
	}
	present, _, _ := readFile(im.Root.Path(name))
	if zone := present.GetTimezone(); zone != "" && proto.Equal(present, &pb.OwnerProfile{Name: defaultName, Timezone: zone}) {
		if err := os.Remove(im.Root.Path(name)); err != nil {
			return err
		}
		profile.Timezone = zone
	}
	return im.Convert(name, func(path string) error { return writeFile(path, profile, other) })
}
