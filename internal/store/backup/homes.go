package backup

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"bellteam/internal/store/homes"
)

// botHomes matches the bots' HOMEs, which are kept for the conversations in them.
var botHomes = []string{"homes/*", "trash/homes/*"}

func (p *packer) leaveOutOfHome(name string) {
	p.excludedOfHome = nil
	for _, pattern := range homes.NotWorthKeeping(p.Root.Path(name)) {
		p.excludedOfHome = append(p.excludedOfHome, name+"/"+pattern)
	}
}

// packConfiguration takes the owner's settings, instructions and skills for the CLIs, and none of the logins beside them.
func (p *packer) packConfiguration() error {
	owners := homes.Homes{Root: p.Root, Owner: p.Home}
	paths := owners.Configuration()
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		if err := p.packOwners("home/"+name, paths[name]); err != nil {
			return err
		}
	}
	name := "home/" + homes.ClaudeState
	settings, err := owners.ClaudeSettings()
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			p.Warn(name, "left out: "+err.Error())
		}
		return nil
	}
	path := filepath.Join(p.scratch, homes.ClaudeState)
	if err := os.WriteFile(path, settings, 0o600); err != nil {
		return err
	}
	return p.packOwners(name, path)
}

// packOwners takes a file or a folder from outside the data folder.
func (p *packer) packOwners(name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return p.skipOrFail(name, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return p.packPath(name, path)
	}
	return p.writeFile(name, file)
}
