package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

func TestACardShowsAFilesTextOnlyIfTheBotCanReadIt(t *testing.T) {
	own, _ := filepath.EvalSymlinks(t.TempDir())
	secret := filepath.Join(t.TempDir(), "secret")
	expect.NoError(t,
		os.WriteFile(secret, []byte("old text\n"), 0o600),
		os.WriteFile(own+"/notes", []byte("old text\n"), 0o600),
		os.Symlink(secret, own+"/link"),
	)
	s := &session{host: &harness.Host{Launch: &pb.Launch{Reach: &pb.Reach{Confined: true, Write: []string{own}}}}}
	for path, shown := range map[string]bool{own + "/notes": true, own + "/link": false, secret: false} {
		input := json.RawMessage(toJSON(object{"file_path": path, "content": "new text\n"}))
		detail := s.propose(toolRequest{Tool: "Write", Input: input}).GetDetail()
		expect.Equal(t, "the card for "+path+" shows the old text", strings.Contains(detail, "old text"), shown)
	}
}
