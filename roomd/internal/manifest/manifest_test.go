package manifest_test

import (
	"strings"
	"testing"

	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/manifest"
)

func TestAManifestsWordsMayBeInAnyCaseAndAWrongOneIsNamed(t *testing.T) {
	given := &gp.Manifest{
		Room: "Payments", Mode: "SWARM", DefaultRole: "Worker", CreatorRole: "worker ",
		Roles: map[string]*gp.Role{"worker": {Can: []string{"Send"}}},
	}
	if m, err := manifest.Expand(given, nil); err != nil || m.GetMode() != "swarm" || m.GetRoles()["worker"].GetCan()[0] != manifest.Send {
		t.Errorf("got %v, %v", m, err)
	}
	if _, err := manifest.Expand(&gp.Manifest{Room: "Payments", Preset: "Pair"}, nil); err != nil {
		t.Error(err)
	}
	given.Mode = "herd"
	if _, err := manifest.Expand(given, nil); err == nil || !strings.Contains(err.Error(), `not "herd"`) {
		t.Errorf("a wrong mode gave %v", err)
	}
}
