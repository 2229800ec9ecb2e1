package bot

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/fault"
	"bellteam/internal/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	fileName   = "bot.json"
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

// readFile gives the profile in a bot's folder, and the keys that are not part of it.
func readFile(dir string) (*pb.BotProfile, map[string]jsontext.Value, error) {
	path := filepath.Join(dir, fileName)
	var f file
	if err := userfile.ReadJSON(path, &f); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	} else if err != nil {
		return nil, nil, fault.Conflict(CodeFileInvalid, "%v. The bot is set aside until the file is mended.", err)
	}
	profile := &pb.BotProfile{
		Name: f.Name, Position: f.Position, Role: f.Role,
		ProfileText: f.ProfileText, Personality: f.Personality, SpeechStyle: f.SpeechStyle,
		Color: f.Color, Harness: f.Harness, Model: f.Model, ReasoningEffort: f.ReasoningEffort, Avatar: f.Avatar,
	}
	fillDefaults(profile)
	if err := tidy(profile); err != nil {
		return nil, nil, fault.Conflict(CodeFileInvalid, "%s: %s The bot is set aside until the file is mended.", path, fault.From(err).Message)
	}
	return profile, f.Other, nil
}

func writeFile(dir string, p *pb.BotProfile, other map[string]jsontext.Value) error {
	id := filepath.Base(dir)
	return userfile.WriteJSON(filepath.Join(dir, fileName), file{
		Schema: fileSchema, ID: id, Session: id,
		Name: p.GetName(), Position: p.GetPosition(), Role: p.GetRole(),
		ProfileText: p.GetProfileText(), Personality: p.GetPersonality(), SpeechStyle: p.GetSpeechStyle(),
		Color: p.GetColor(), Harness: p.GetHarness(), Model: p.GetModel(), ReasoningEffort: p.GetReasoningEffort(),
		Avatar: p.GetAvatar(), Other: other,
	})
}
