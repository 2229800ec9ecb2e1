package setup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/deliverd/internal/login"
	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	fileSchema      = "bellteam.onboarding.v1"
	codeFileInvalid = "SETUP_FILE_INVALID"
)

// progress is shared/onboarding.json.
type progress struct {
	Schema   string `json:"schema"`
	Harness  string `json:"harness"`
	GuideID  string `json:"guideBotId"`
	Started  bool   `json:"started"`
	Complete bool   `json:"complete"`
	// Opening is the delivery that asks the guide to greet the owner.
	Opening string `json:"openingDeliveryId,omitempty"`
}

func (s *Service) path() string { return s.Bots.Root.Path("shared", "onboarding.json") }

// read counts a team that was made without the guide as set up.
func (s *Service) read() (p progress, err error) {
	if err := userfile.ReadJSON(s.path(), &p); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return p, fault.Conflict(codeFileInvalid, "%v. Mend the file, or remove it.", err)
	}
	p.Harness = strings.ToLower(strings.TrimSpace(p.Harness))
	if _, err := login.Find(p.Harness); err != nil && p.Harness != "" {
		return p, fault.Conflict(codeFileInvalid, "%s: %s Mend the file, or remove it.", s.path(), fault.From(err).Message)
	}
	if !p.Started && !p.Complete {
		p.Complete = s.hasBotsBesides(p.GuideID)
	}
	p.Started = p.Started || p.Complete
	return p, nil
}

// hasBotsBesides looks at files, so that a bot whose profile is broken counts too.
func (s *Service) hasBotsBesides(id string) bool {
	profiles, _ := fs.Glob(os.DirFS(s.Bots.Root.Path("bots")), "*/bot.json") // Only a bad pattern fails.
	return slices.ContainsFunc(profiles, func(profile string) bool { return filepath.Dir(profile) != id })
}

func (s *Service) write(ctx context.Context, p progress) error {
	p.Schema = fileSchema
	if err := userfile.WriteJSON(s.path(), p); err != nil {
		return s.Log.Explain(err)
	}
	return s.Log.Changed(ctx, pb.ChangeKind_CHANGE_KIND_SETUP, "")
}
