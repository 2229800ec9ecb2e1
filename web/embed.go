// Package web holds the built web app. Its source is in src/, and `make web` rebuilds dist/.
package web

import (
	"embed"
	"io/fs"
)

//go:embed dist
var dist embed.FS

// Each app is as it is served: index.html at the top, and files with hashed names under assets/.
var (
	// Files is the owner's app.
	Files = folder("dist")
	// People is the app that the public door serves.
	People = folder("dist/people")
)

func folder(name string) fs.FS {
	files, err := fs.Sub(dist, name)
	if err != nil {
		panic(err) // Sub fails only for a malformed name.
	}
	return files
}
