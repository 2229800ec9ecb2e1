package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"bellteam/cmd/bellteam/internal/docsync"
	"bellteam/internal/credential"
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
	Server string   `env:"BELLTEAM_SERVER" placeholder:"URL" help:"The owner's address, or with an account's key the guests' (default: the server on --root)."`
	Key    string   `env:"BELLTEAM_KEY" help:"For a server elsewhere: an owner's token, or an account's key. The variable keeps it out of the list of processes."`
	Room   []string `sep:"none" help:"Only this room, by id or name. May be repeated."`
	Once   bool     `help:"Make one pass and end."`
}

func (c *docsSyncCommand) Run(ctx context.Context, root layout.Root) error {
	listening, err := ownerListener(ctx, root)
	if c.Server == "" && err != nil {
		return fmt.Errorf("%w; for a server on another machine, give --server", err)
	}
	c.Server = cmp.Or(strings.TrimSuffix(c.Server, "/"), supervisor.URL(listening))
	key := func() string { return strings.TrimSpace(c.Key) }
	// The command's secret goes to no other server.
	if err == nil && key() == "" && c.Server == supervisor.URL(listening) {
		key = credential.In(root).CommandSecret
	}
	if _, ok := lan.ParseHTTP(c.Server); !ok {
		return fmt.Errorf("--server must be an address such as http://bellteam.local:4180, not %q", c.Server)
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	return (&docsync.Sync{
		Dir: c.Dir, Server: c.Server, Key: key, Rooms: c.Room, Once: c.Once,
		Say: func(line string) { fmt.Fprintln(os.Stderr, printable(line)) },
	}).Run(ctx)
}

// ownerListener gives the host and port at which the server on the root serves the owner.
func ownerListener(ctx context.Context, root layout.Root) (string, error) {
	conn, err := connect(root, daemon.Supervisor)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	status, err := pb.NewSupervisorServiceClient(conn).GetStatus(ctx, &pb.GetStatusRequest{OmitSeats: true})
	return status.GetAddresses().GetOwner(), err
}
