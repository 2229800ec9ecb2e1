package harness

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"

	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// IsDamaged checks the file of JSON lines in which a CLI has saved a conversation. Claude Code and Codex skip
// the lines that they cannot read, and then resume without a word of what is missing.
//
// A line that does not parse is damage. So is the lack of the last delivery, which shows that the end was cut off.
// A file that cannot be read, or is not in the bot's HOME, is left for the CLI to judge.
func IsDamaged(launch *pb.Launch, path string) bool {
	home, lastDeliveryID := Getenv(launch, "HOME"), launch.GetLastDeliveryId()
	name, inside := strings.CutPrefix(path, home+"/")
	if resolved, err := filepath.EvalSymlinks(home); err == nil && !inside {
		name = strings.TrimPrefix(path, resolved+"/")
	}
	file, _, err := userfile.Folder(home).Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	hasLast := lastDeliveryID == ""
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return false
		}
		if len(bytes.TrimSpace(line)) > 0 && !json.Valid(line) {
			return true
		}
		hasLast = hasLast || bytes.Contains(line, []byte(lastDeliveryID))
		if err == io.EOF {
			return !hasLast
		}
	}
}
