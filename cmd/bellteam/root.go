package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"google.golang.org/grpc"

	"bellteam/internal/network/socket"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	"bellteam/internal/supervisor"
)

type rootFlag struct {
	Root string `help:"The data folder (default: ${root})." env:"BELLTEAM_ROOT" placeholder:"DIR" type:"path"`
}

func (c *rootFlag) root() (layout.Root, error) {
	root := cmp.Or(c.Root, defaultRoot())
	if root == "" {
		return "", errors.New("HOME is not set, so name the data folder with --root")
	}
	return layout.Root(root), nil
}

// defaultRoot is in the user's data folder, or empty for a user without one.
func defaultRoot() string {
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "bellteam")
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "bellteam")
	default:
		return filepath.Join(home, ".local", "share", "bellteam")
	}
}

// connect reaches a process of the server that runs on the root.
func connect(root layout.Root, name string) (*grpc.ClientConn, error) {
	if !supervisor.IsUp(root) {
		return nil, fmt.Errorf("BellTeam is not running on %s as this user: "+
			"start it with `bellteam up`, or name its data folder with --root", root)
	}
	switch _, err := socket.ReadSecret(root); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("the running BellTeam is older than this command: stop it and start it again, as with `systemctl restart bellteam`")
	case err != nil:
		return nil, fmt.Errorf("%w: this command is for the server's owner, and a bot uses its tools", err)
	}
	return rpc.Dial(root, name), nil
}
