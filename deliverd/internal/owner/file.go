package owner

import (
	"errors"
	"io/fs"

	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	fileSchema      = "bellteam.owner-profile.v1"
	defaultName     = "Owner"
	codeFileInvalid = "OWNER_FILE_INVALID"
)

// file is profile.json.
type file struct {
	Schema    string `json:"schema"`
	Name      string `json:"name"`
	Profile   string `json:"profile"`
	XURL      string `json:"xUrl"`
	GithubURL string `json:"githubUrl"`
	Links     []link `json:"links"`
	Timezone  string `json:"timezone"`
	Avatar    string `json:"avatar"`
	// Other keeps the keys that someone has added by hand.
	Other map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this JSON package's options
}

type link struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

// readFile gives the profile, and the keys that are not part of it. No file is the default profile.
func readFile(path string) (*pb.OwnerProfile, map[string]jsontext.Value, error) {
	return readFileWith(userfile.ReadJSON, path)
}

func readFileWith(read func(path string, value any) error, path string) (*pb.OwnerProfile, map[string]jsontext.Value, error) {
	f := file{Name: defaultName}
	if err := read(path, &f); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fault.Conflict(codeFileInvalid, "%v. Mend the file or remove it.", err)
	}
	profile := &pb.OwnerProfile{
		Name:      f.Name,
		Profile:   f.Profile,
		XUrl:      f.XURL,
		GithubUrl: f.GithubURL,
		Timezone:  f.Timezone,
		Avatar:    f.Avatar,
	}
	for _, l := range f.Links {
		profile.Links = append(profile.Links, &pb.Link{Label: l.Label, Url: l.URL})
	}
	if err := tidy(profile); err != nil {
		return nil, nil, fault.Conflict(codeFileInvalid, "%s: %s Mend the file or remove it.", path, fault.From(err).Message)
	}
	return profile, f.Other, nil
}

func writeFile(path string, p *pb.OwnerProfile, other map[string]jsontext.Value) error {
	f := file{
		Schema: fileSchema, Name: p.GetName(), Profile: p.GetProfile(), XURL: p.GetXUrl(), GithubURL: p.GetGithubUrl(),
		Timezone: p.GetTimezone(), Avatar: p.GetAvatar(), Other: other,
	}
	for _, l := range p.GetLinks() {
		f.Links = append(f.Links, link{l.GetLabel(), l.GetUrl()})
	}
	return userfile.WriteJSON(path, f)
}
