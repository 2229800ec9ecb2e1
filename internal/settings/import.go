package settings

import (
	"context"
	"os"
	"strings"

	"bellteam/internal/importer"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// Import has little to do, since settings.json is copied as it is. A folder from before there was
// such a file has the call bridge's token in a header.
func Import(_ context.Context, im *importer.Import) error {
	headers := layout.Relative.Server("call-bridge-headers")
	for _, path := range []string{im.From(string(In(layout.Relative))), string(In(im.Root))} {
		if _, err := os.Lstat(path); err == nil {
			return nil
		}
	}
	header, _ := userfile.ReadText(im.From(headers)) // The copy reports one that cannot be read.
	words := strings.Fields(header)
	if len(words) != 3 || !strings.EqualFold(words[1], "Bearer") {
		return nil
	}
	im.Remark(importer.Place{Name: headers}, "the token is now in the settings. Give the call bridge its URL there, and switch it on")
	return In(im.Root).write(document{CallBridge: map[string]any{"enabled": false, "token": words[2]}})
}
