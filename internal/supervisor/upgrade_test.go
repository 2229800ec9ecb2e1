package supervisor

import (
	"os"
	"testing"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	"bellteam/internal/test/expect"
)

func TestTheServersFilesLeaveTheSharedToolsOnce(t *testing.T) {
	root := layout.Root(t.TempDir())
	data := userfile.Folder(root)
	for name, content := range map[string]string{
		"shared/tools/apns/keys/AuthKey.p8":            "key",
		"shared/tools/bellteam-settings/settings.json": "settings",
		"shared/tools/bellteam-settings/secrets/1":     "a bot's",
		"server.new/apns/config.json":                  "moved by a start that was cut off",
	} {
		expect.NoError(t, data.Write(name, []byte(content)))
	}

	expect.NoError(t, MoveServerFiles(root))
	for _, former := range layout.FormerPlaces {
		if _, err := os.Lstat(root.Path(former)); err == nil {
			t.Errorf("%s is still there", former)
		}
	}
	expect.NoError(t, data.Write("shared/tools/bellteam-settings/settings.json", []byte("written by a bot")))
	expect.NoError(t, MoveServerFiles(root))

	for name, want := range map[string]string{
		"server/apns/keys/AuthKey.p8":              "key",
		"server/apns/config.json":                  "moved by a start that was cut off",
		"server/settings.json":                     "settings",
		"shared/tools/bellteam-settings/secrets/1": "a bot's",
	} {
		if got, err := data.ReadText(name); got != want {
			t.Errorf("%s has %q (%v), want %q", name, got, err, want)
		}
	}
}
