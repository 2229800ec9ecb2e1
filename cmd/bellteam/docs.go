package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"bellteam/cmd/bellteam/internal/docsync"
	"bellteam/internal/daemon"
	"bellteam/internal/network/lan"
	"bellteam/internal/store/layout"
	"bellteam/internal/supervisor"
	pb "bellteam/proto/bellteam/v1"
)

type docsCommand struct {
	Sync docsSyncCommand `cmd:"" help:"Mirror the rooms' shared documents in a folder, both ways, until Ctrl-C."`
}

type docsSyncCommand struct {
	Dir    string   `arg:"" type:"path" help:"Gets a folder for each room."`
	Server string   `env:"BELLTEAM_SERVER" placeholder:"URL" help:"The owner's address, or with a key the guests' (default: the server on --root)."`
	Key    string   `env:"BELLTEAM_KEY" help:"An account's key. The variable keeps it out of the list of processes."`
	Room   []string `sep:"none" help:"Only this room, by id or name. May be repeated."`
	Once   bool     `help:"Make one pass and end."`
}

func (c *docsSyncCommand) Run(ctx context.Context, root layout.Root) (err error) {
	if c.Server == "" {
		if c.Server, err = ownerAddress(ctx, root); err != nil {
			return fmt.Errorf("%w; for a server on another machine, give --server", err)
		}
	}
	if _, ok := lan.ParseHTTP(c.Server); !ok {
		return fmt.Errorf("--server must be an address such as http://bellteam.local:4180, not %q", c.Server)
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	return (&docsync.Sync{
		Dir: c.Dir, Server: c.Server, Key: strings.TrimSpace(c.Key), Rooms: c.Room, Once: c.Once,
		Say: func(line string) { fmt.Fprintln(os.Stderr, printable(line)) },
	}).Run(ctx)
}

func ownerAddress(ctx context.Context, root layout.Root) (string, error) {
	conn, err := connect(root, daemon.Supervisor)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	status, err := pb.NewSupervisorServiceClient(conn).GetStatus(ctx, &pb.GetStatusRequest{})
	return supervisor.URL(status.GetAddresses().GetOwner()), err
}
