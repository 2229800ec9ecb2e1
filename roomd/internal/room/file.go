package room

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	fileName        = "room.json"
	fileSchema      = "bellteam.room.v1"
	codeFileInvalid = "ROOM_FILE_INVALID"
)

// file is room.json. The folder's name is the id, whatever the file says.
type file struct {
	Schema           string   `json:"schema"`
	ID               string   `json:"id"`
	Name             string   `json:"name"`
	Purpose          string   `json:"purpose"`
	RepresentativeID *string  `json:"representativeId"`
	MemberIDs        []string `json:"memberIds"`
	Listeners        string   `json:"listeners"`
	Status           string   `json:"status"`
	Avatar           string   `json:"avatar"`
	// Other keeps the keys that someone has added by hand.
	Other map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this JSON package's options
}

// readFile gives the profile in a room's folder, and the keys that are not part of it.
func readFile(dir string) (*pb.RoomProfile, map[string]jsontext.Value, error) {
	return readFileWith(userfile.ReadJSON, dir)
}

func readFileWith(read func(path string, value any) error, dir string) (*pb.RoomProfile, map[string]jsontext.Value, error) {
	path := filepath.Join(dir, fileName)
	var f file
	if err := read(path, &f); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	} else if err != nil {
		return nil, nil, fault.Conflict(codeFileInvalid, "%v. The room is set aside until the file is mended.", err)
	}
	profile := &pb.RoomProfile{
		Name: f.Name, Purpose: f.Purpose, MemberIds: f.MemberIDs, Listeners: f.Listeners, Status: f.Status, Avatar: f.Avatar,
	}
	if f.RepresentativeID != nil {
		profile.RepresentativeId = *f.RepresentativeID
	}
	if err := tidy(profile); err != nil {
		return nil, nil, fault.Conflict(codeFileInvalid,
			"%s: %s The room is set aside until the file is mended.", path, fault.From(err).Message)
	}
	return profile, f.Other, nil
}

func writeFile(dir string, p *pb.RoomProfile, other map[string]jsontext.Value) error {
	f := file{
		Schema: fileSchema, ID: filepath.Base(dir), Name: p.GetName(), Purpose: p.GetPurpose(),
		MemberIDs: p.GetMemberIds(), Listeners: p.GetListeners(), Status: p.GetStatus(), Avatar: p.GetAvatar(), Other: other,
	}
	if p.GetRepresentativeId() != "" {
		f.RepresentativeID = &p.RepresentativeId
	}
	return userfile.WriteJSON(filepath.Join(dir, fileName), f)
}
