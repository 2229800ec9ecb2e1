package guestbridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"

	"go.yaml.in/yaml/v3"

	"bellteam/internal/store/userfile"
)

const (
	manifestFile     = ".bellman/room.yaml"
	maxManifestBytes = 64 << 10
)

// withManifest gives bellman_start the working directory's manifest, unless it has one.
func withManifest(arguments json.RawMessage) (json.RawMessage, error) {
	var byKey object
	if err := json.Unmarshal(arguments, &byKey); err != nil || byKey["manifest"] != nil {
		return arguments, err
	}
	manifest, err := readManifest()
	if errors.Is(err, fs.ErrNotExist) {
		return arguments, nil
	} else if err != nil {
		return nil, fmt.Errorf("nothing was sent, since %s cannot be used: %w", manifestFile, err)
	}
	log.Print("using the room manifest in ", manifestFile)
	byKey["manifest"] = manifest
	return json.Marshal(byKey)
}

func readManifest() (json.RawMessage, error) {
	switch info, err := os.Lstat(manifestFile); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it must be a plain file, not a link")
	case info.Size() > maxManifestBytes:
		return nil, errors.New("it is larger than 64 KiB")
	}
	text, err := userfile.ReadText(manifestFile)
	if err != nil {
		return nil, err
	}
	var manifest object
	if err := yaml.Unmarshal([]byte(text), &manifest); err != nil {
		return nil, err
	} else if manifest == nil {
		return nil, errors.New("it is empty")
	}
	return json.Marshal(manifest)
}
