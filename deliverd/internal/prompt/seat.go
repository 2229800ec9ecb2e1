package prompt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	pb "bellteam/proto/bellteam/v1"
)

// sharedWithSeats are the parts of a bot's folder that its instructions name, and its extra seats have as links.
var sharedWithSeats = []string{".agents", "assets", "docs", "documents", "environment", "integrations"}

const seatSection = `
# This seat

You are an extra seat of yourself, for these rooms: %s. Your main seat goes on beside you in another conversation. It has the owner's chat and the other rooms, and gets what colleagues write to you outside yours.

This folder is yours alone, but for its links into your main folder, which is $BELLTEAM_PROJECT. Memory is the same for both of you. When the work is over, call stop_seat.
`

// WriteSeatFolder is WriteFolder for an extra seat, whose folder it also makes.
func WriteSeatFolder(bot *pb.Bot, dir string, roomIDs []string, recap string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, name := range sharedWithSeats {
		// Nothing can be made through a link that dangles. If this fails, so does only that.
		_ = os.Mkdir(filepath.Join(bot.GetFolder(), name), 0o700)
		// A relative link still holds when the data folder has moved.
		target, _ := filepath.Rel(dir, filepath.Join(bot.GetFolder(), name))
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return writeInstructions(dir, botSection(bot)+"\n"+fmt.Sprintf(seatSection, strings.Join(roomIDs, ", ")), recap)
}
