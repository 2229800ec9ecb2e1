package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"bellteam/cmd/bellteam/internal/doctor"
	"bellteam/deliverd"
	"bellteam/internal/importer"
	"bellteam/internal/settings"
	"bellteam/internal/store/layout"
	"bellteam/internal/supervisor"
	"bellteam/notifyd"
	"bellteam/roomd"
	"bellteam/schedulerd"
)

var importSteps = []importer.Step{deliverd.Import, roomd.Import, schedulerd.Import, notifyd.Import, settings.Import}

type importCommand struct {
	Dir     string `arg:"" type:"path" help:"The original's data folder. It is only read."`
	State   string `type:"path" placeholder:"DIR" help:"Its volume bellteam-server-state, unless that is in server-only/state-data beside the folder."`
	OldRoot string `default:"/srv/bellteam" placeholder:"DIR" help:"The path by which its bots knew that folder (default: ${default})."`
}

func (c *importCommand) Run(ctx context.Context, root layout.Root) error {
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	config := importer.Config{
		Source: c.Dir, State: c.State, OldRoot: filepath.Clean(c.OldRoot), Root: root,
		Remarks: printableTo{os.Stdout}, Progress: printableTo{os.Stderr},
	}
	if !filepath.IsAbs(config.OldRoot) || config.OldRoot == "/" {
		return fmt.Errorf("--old-root %q is not a folder's whole path, such as /srv/bellteam", c.OldRoot)
	}
	if err := config.Check(deliverd.TryOriginalBot); err != nil {
		return err
	}
	if supervisor.IsUp(root) {
		return fmt.Errorf("BellTeam is running on %s: stop it, import, and start it again", root)
	}
	if err := doctor.RefuseDamage(ctx, root); err != nil {
		return err
	}
	lock, err := supervisor.Lock(root)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := supervisor.MoveServerFiles(root); err != nil {
		return err
	}
	summary, err := importer.Run(ctx, config, importSteps...)
	if err != nil {
		return err
	}
	fmt.Printf("%sThe data is in %s. Start it with `bellteam up`, and sign in to your AI again.\n", summary, root)
	if string(root) != config.OldRoot {
		fmt.Printf("Programs that the bots wrote or installed may still name %s. "+
			"A link from there to the new folder keeps them working.\n", config.OldRoot)
	}
	return nil
}
