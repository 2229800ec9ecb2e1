package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// FileName is the file that makes a folder a bot.
	FileName   = "bot.json"
	fileSchema = "bellteam.bot.v7"
	// CodeFileInvalid is the fault of a bot whose bot.json cannot be used.
	CodeFileInvalid = "BOT_FILE_INVALID"
)

// file is bot.json. The folder's name is the id, whatever the file says.
type file struct {
	Schema          string `json:"schema"`
	ID              string `json:"id"`
	Session         string `json:"session"`
	Name            string `json:"name"`
	Position        string `json:"position"`
	Role            string `json:"role"`
	ProfileText     string `json:"profileText"`
	Personality     string `json:"personality"`
	SpeechStyle     string `json:"speechStyle"`
	Color           string `json:"color"`
	Harness         string `json:"harness"`
	Model           string `json:"model"`
	ReasoningEffort string `json:"reasoningEffort"`
	Avatar          string `json:"avatar"`
	// Other keeps the keys that someone has added by hand.
	Other map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this JSON package's options
}

// anyVersion also reads the keys of earlier versions, which the next save drops.
type anyVersion struct {
	file
	// DisplayName is a name, or ROLE【NAME】.
	DisplayName string `json:"displayName"`
	// Title does not become a position.
	Title any `json:"title"`
}

func (f anyVersion) profile() *pb.BotProfile {
	if strings.TrimSpace(f.Name) == "" {
		f.Name = strings.TrimSpace(f.DisplayName)
		if role, name, ok := strings.Cut(f.Name, "【"); ok && strings.HasSuffix(name, "】") {
			f.Name, f.Role = strings.TrimSuffix(name, "】"), cmp.Or(f.Role, strings.TrimSpace(role))
		}
	}
	profile := &pb.BotProfile{
		Name: f.Name, Position: f.Position, Role: f.Role,
		ProfileText: f.ProfileText, Personality: f.Personality, SpeechStyle: f.SpeechStyle,
		Color: f.Color, Harness: f.Harness, Model: f.Model, ReasoningEffort: f.ReasoningEffort, Avatar: f.Avatar,
	}
	fillDefaults(profile)
	return profile
}

// readFile gives the profile in a bot's folder, and the keys that are not part of it.
func readFile(dir string) (*pb.BotProfile, map[string]jsontext.Value, error) {
	path := filepath.Join(dir, FileName)
	content, err := userfile.Folder(dir).ReadFile(FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	profile, other, invalid := parseFile(path, content)
	if err = cmp.Or(err, invalid); err != nil {
		return nil, nil, fault.Conflict(CodeFileInvalid, "%v. The bot is set aside until the file is mended.", err)
	}
	return profile, other, nil
}

// ParseProfile gives the profile in a version of bot.json.
func ParseProfile(content []byte) (*pb.BotProfile, error) {
	profile, _, err := parseFile(FileName, content)
	return profile, err
}

func parseFile(path string, content []byte) (*pb.BotProfile, map[string]jsontext.Value, error) {
	var f anyVersion
	if err := userfile.ParseJSON(path, content, &f); err != nil {
		return nil, nil, err
	}
	profile := f.profile()
	if err := tidy(profile); err != nil {
		return nil, nil, fmt.Errorf("%s: %s", path, strings.TrimSuffix(fault.From(err).Message, "."))
	}
	return profile, f.Other, nil
}

// saveProfile is writeFile for a change that belongs in the bot's history.
func (s *Store) saveProfile(ctx context.Context, id string, p *pb.BotProfile, other map[string]jsontext.Value) error {
	return s.EditFile(ctx, id, FileName, func() error { return writeFile(s.Root.Bot(id), p, other) })
}

func writeFile(dir string, p *pb.BotProfile, other map[string]jsontext.Value) error {
	id := filepath.Base(dir)
	return userfile.WriteJSON(filepath.Join(dir, FileName), file{
		Schema: fileSchema, ID: id, Session: id,
		Name: p.GetName(), Position: p.GetPosition(), Role: p.GetRole(),
		ProfileText: p.GetProfileText(), Personality: p.GetPersonality(), SpeechStyle: p.GetSpeechStyle(),
		Color: p.GetColor(), Harness: p.GetHarness(), Model: p.GetModel(), ReasoningEffort: p.GetReasoningEffort(),
		Avatar: p.GetAvatar(), Other: other,
	})
}
