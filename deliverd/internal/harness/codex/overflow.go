package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf8"

	pb "bellteam/proto/bellteam/v1"
)

// maxInput is how many characters Codex takes in one turn/start. The longest message passes it by its envelope.
const maxInput = 1 << 20

// typeable gives an input that Codex takes. Where the words are too many, they go as a file in the bot's folder.
func typeable(input *pb.Input, dir string) (*pb.Input, error) {
	if utf8.RuneCountInString(input.GetContext())+utf8.RuneCountInString(input.GetText()) <= maxInput {
		return input, nil
	}
	// The bot controls the folder, so no link in it may lead the write elsewhere.
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	name := filepath.Join("messages", "long", input.GetDeliveryId()+".txt")
	if err := folder.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, err
	}
	if err := folder.WriteFile(name, []byte(input.GetContext()+"\n"+input.GetText()), 0o600); err != nil {
		return nil, err
	}
	return &pb.Input{
		DeliveryId: input.GetDeliveryId(),
		ImagePaths: input.GetImagePaths(),
		Text:       fmt.Sprintf("A message has come that is too long to show here. Read it, with its sender, in %s", filepath.Join(dir, name)),
	}, nil
}
