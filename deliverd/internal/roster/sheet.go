package roster

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/picture"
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
	entries, err := os.ReadDir(s.Bots.Root.CharacterSheets(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	response := new(pb.ListCharacterSheetsResponse)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && picture.IsSheetName(entry.Name()) {
			response.Sheets = append(response.Sheets, &pb.CharacterSheet{
				File: entry.Name(), Size: info.Size(), UpdatedAt: timestamppb.New(info.ModTime()),
				Url: "/api/bots/" + id + "/character-sheet/" + entry.Name(),
			})
		}
	}
	return response, nil
}
