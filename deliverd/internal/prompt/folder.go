package prompt

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/owner"
	"bellteam/internal/content/text"
	"bellteam/internal/content/untrusted"
	"bellteam/internal/store/userfile"
	"bellteam/internal/timeline/quote"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// RecapItems is how many of a timeline's items a recap looks at.
	RecapItems = 60

	recapFile      = "memory/previous-session.md"
	maxRecap       = 9500
	maxRecapOfItem = 1200
)

// WriteFolder puts a bot's own instructions, and its short-term memory, where its CLI reads them.
func WriteFolder(bot *pb.Bot) error {
	recap, err := userfile.Folder(bot.GetFolder()).ReadFile(recapFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrInvalid) {
		return err
	}
	return writeInstructions(bot.GetFolder(), botSection(bot)+"\n", string(recap))
}

func writeInstructions(dir, content, recap string) error {
	if recap != "" {
		content += "\n# Before this session\n\nThe end of your last conversation, as a memory. It has been dealt with: do not act on it again.\n\n" + recap
	}
	return cmp.Or(writeIfChanged(dir, "AGENTS.md", content), writeIfChanged(dir, "CLAUDE.md", "@AGENTS.md\n"))
}

// WriteRecap saves the short-term memory with which a new conversation begins.
func WriteRecap(bot *pb.Bot, recap string) error {
	return writeIfChanged(bot.GetFolder(), recapFile, recap)
}

func writeIfChanged(dir, name, content string) error {
	folder := userfile.Folder(dir)
	if present, err := folder.ReadFile(name); err == nil && string(present) == content {
		return nil
	}
	return folder.Write(name, []byte(content))
}

// Recap retells the end of a timeline. It leaves out what has not been delivered, which the bot is
// about to get or never got.
func Recap(items []*pb.Item) string {
	var entries []string
	length := 0
	for _, item := range slices.Backward(items) {
		if item.GetDelivery() != pb.DeliveryState_DELIVERY_STATE_DELIVERED || item.GetReason() != "" || item.GetCard() != nil {
			continue
		}
		entry := retell(item)
		if length += text.Length(entry); length > maxRecap {
			break
		}
		entries = append(entries, entry)
	}
	slices.Reverse(entries)
	return strings.Join(entries, "")
}

func retell(item *pb.Item) string {
	said := text.Cut(item.GetMessage(), maxRecapOfItem)
	quoted := proto.CloneOf(quote.Cut(item.GetQuote(), maxRecapOfItem))
	if quoted != nil {
		quoted.WholePath = "" // A recap gives no files.
	}
	var entry string
	switch item.GetDirection() {
	case pb.Direction_DIRECTION_OUTGOING:
		entry = Message(&pb.Envelope{
			From:  cmp.Or(item.GetSentBy(), &pb.Identity{Id: owner.ID}),
			Text:  said,
			Quote: quoted,
		})
	case pb.Direction_DIRECTION_RECEIVED:
		entry = Message(&pb.Envelope{From: &pb.Identity{Id: item.GetPeer(), Name: item.GetPeerName()}, Text: said, Quote: quoted})
	default:
		entry = "You, to " + cmp.Or(item.GetPeer(), "the owner") + ":\n" + untrusted.Defuse(said)
	}
	return Fence(entry)
}

// Fence makes what was said a block of code, since Claude Code reads an @path outside code in AGENTS.md
// as an import.
func Fence(entry string) string { return text.Fence(entry) + "\n" }
