// Package web holds the built web app. Its source is in src/, and `make web` rebuilds dist/.
package web

import (
	"embed"
	"io/fs"
)

//go:embed dist
var dist embed.FS

// Files is the app as it is served: index.html at the top, and files with hashed names under assets/.
var Files fs.FS = func() fs.FS {
	files, err := fs.Sub(dist, "dist")
	if err != nil {
		panic(err) // Sub fails only for a malformed name.
	}
	return files
}()
