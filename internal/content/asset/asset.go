// Package asset deletes the images and files of messages that are gone for good.
package asset

import (
	"path/filepath"
	"strings"

	"bellteam/internal/content/attachment"
	"bellteam/internal/content/picture"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// InEveryURL is a part of the address of each image and file, by which SQL can pick the messages that may have one.
const InEveryURL = "/api/message-"

// Delete leaves a file that is not named after its message, such as an imported one, which others may show too.
func Delete(root layout.Root, messages ...*pb.Item) error {
	for _, message := range messages {
		paths := picture.Paths(message.GetImageUrls())
		for _, file := range message.GetFiles() {
			paths = append(paths, attachment.Path(layout.Relative, file))
		}
		for _, stored := range paths {
			if !strings.HasPrefix(filepath.Base(stored), message.GetId()+"-") {
				continue
			}
			if err := attachment.Remove(root, stored); err != nil {
				return err
			}
		}
	}
	return nil
}
