package cloudtest

import (
	"testing"

	"bellteam/internal/settings"
	"bellteam/internal/store/layout"
)

// AccessOn gives settings in which Access is switched on for the stand-in's team.
func AccessOn(tb testing.TB) settings.File {
	tb.Helper()
	file := settings.In(layout.Root(tb.TempDir()))
	variables := map[string]string{"BELLTEAM_CF_TEAM_DOMAIN": TeamDomain, "BELLTEAM_CF_AUD": Audience}
	if err := file.Seed(func(name string) string { return variables[name] }); err != nil {
		tb.Fatal(err)
	}
	return file
}
