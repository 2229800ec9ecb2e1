package homes

import "path/filepath"

const (
	// ownGitConfig begins by including linkedGitConfig. That is a link, so that the data folder can move.
	ownGitConfig    = ".gitconfig-own"
	linkedGitConfig = Ours + "/gitconfig"
)

// SharedGitConfig is the file of git's settings for all bots.
func (h Homes) SharedGitConfig() string { return h.Root.Path("shared", "tools", "github", "gitconfig") }

// OwnGitConfig is what `git config --global` changes for a bot that cannot write SharedGitConfig.
func (h Homes) OwnGitConfig(botID string) string {
	return filepath.Join(h.Root.Home(botID), ownGitConfig)
}

func (h Homes) placeGitConfig(home Home) error {
	if err := home.placeLink(linkedGitConfig, h.SharedGitConfig()); err != nil {
		return err
	}
	if _, err := home.root.Lstat(ownGitConfig); err == nil {
		return nil
	}
	return home.Place(ownGitConfig, []byte("[include]\n\tpath = "+linkedGitConfig+"\n"), 0o600)
}
