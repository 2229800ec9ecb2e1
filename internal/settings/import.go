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
	const headers = "shared/tools/call-bridge/headers"
	for _, root := range []layout.Root{layout.Root(im.Source), im.Root} {
		if _, err := os.Lstat(string(In(root))); err == nil {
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
