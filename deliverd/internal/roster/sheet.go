package roster

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/picture"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// ListCharacterSheets gives the pictures that the owner has chosen for a bot. Drafts, in subfolders, are not among them.
func (s Service) ListCharacterSheets(
	ctx context.Context, request *pb.ListCharacterSheetsRequest,
) (*pb.ListCharacterSheetsResponse, error) {
	id := request.GetBotId()
	if _, err := s.Bots.Get(ctx, id); err != nil {
		return nil, err
	}
	folder := userfile.Folder(s.Bots.Root.Bot(id))
	names, _ := folder.List(layout.CharacterSheets) // A folder that is missing, or is a link to elsewhere, has none.
	slices.Sort(names)
	response := new(pb.ListCharacterSheetsResponse)
	for _, name := range names {
		info, err := os.Lstat(folder.Path(filepath.Join(layout.CharacterSheets, name)))
		if err == nil && info.Mode().IsRegular() && picture.IsSheetName(name) {
			response.Sheets = append(response.Sheets, &pb.CharacterSheet{
				File: name, Size: info.Size(), UpdatedAt: timestamppb.New(info.ModTime()),
				Url: "/api/bots/" + id + "/character-sheet/" + name,
			})
		}
	}
	return response, nil
}
