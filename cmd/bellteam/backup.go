package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"bellteam/cmd/bellteam/internal/doctor"
	"bellteam/internal/store/backup"
	"bellteam/internal/store/layout"
)

type backupCommand struct {
	File   string `arg:"" type:"path" help:"The archive to write, such as bellteam.tar.gz."`
	Logins bool   `help:"Also take the AI CLIs' HOME, API keys, the bots' GitHub login, and your paired devices and tokens."`
	Home   string `env:"BELLTEAM_HOME" type:"path" placeholder:"DIR" help:"The AI CLIs' HOME (default: ROOT/home)."`
}

func (c *backupCommand) Run(ctx context.Context, root layout.Root) error {
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	made, err := backup.Create(ctx, backup.Config{
		Root: root, Home: cliFlags{Home: c.Home}.home(root), Logins: c.Logins, Check: doctor.CheckDatabase,
		Warn: func(name, trouble string) { fmt.Fprintf(os.Stderr, "%q: %s\n", name, trouble) },
	}, c.File)
	if err != nil {
		return err
	}
	fmt.Printf("Backed up %s files to %s (%s).\n", humanize.Comma(int64(made.Files)), c.File, humanize.IBytes(uint64(made.Bytes)))
	fmt.Println("Secrets are in it, unencrypted: those that you gave to bots, and the keys in the settings. Keep it private.")
	if c.Logins {
		fmt.Println("Logins are in it too: the AI CLIs' HOME, their API keys, the bots' GitHub login, and your devices and tokens.")
	} else {
		fmt.Println("Logins are not in it, so you sign in and pair your devices again after a restore. " +
			"--logins takes the AI CLIs' HOME, their API keys, the bots' GitHub login, and your devices and tokens too.")
	}
	return nil
}

type restoreCommand struct {
	File string `arg:"" type:"path" help:"An archive that 'bellteam backup' wrote."`
}

func (c *restoreCommand) Run(ctx context.Context, root layout.Root) error {
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	restored, err := backup.Restore(ctx, c.File, root, doctor.CheckDatabase)
	if err != nil {
		return err
	}
	out := printableTo{os.Stdout}
	fmt.Fprintf(out, "Restored %s files to %s, as they were at %s under BellTeam %s.\n",
		humanize.Comma(int64(restored.Files)), root, restored.At.Local().Format(time.RFC3339), restored.Version)
	if restored.Logins {
		fmt.Fprintf(out, "Secrets and logins are back. The AI CLIs' HOME is %s: "+
			"if the server has another --home, copy it there.\n", root.Path("home"))
		fmt.Fprintln(out, "So are the devices and tokens of that time. Revoke again any that you have revoked since.")
	} else {
		fmt.Fprintln(out, "Secrets are back. Logins were not in the backup, so sign in to your AI again.")
		fmt.Fprintln(out, "Once the server runs, pair a browser with `bellteam open`, and make new tokens for your scripts.")
		if _, err := os.Stat(root.Path("home")); err == nil {
			fmt.Fprintf(out, "The AI CLIs' configuration is in %s: if the server has another --home, copy it there.\n", root.Path("home"))
		}
	}
	if restored.Root != string(root) {
		fmt.Fprintf(out, "The data was in %s, which the bots' scripts may still name. "+
			"A link from there to the new folder keeps them working.\n", restored.Root)
	}
	return nil
}
