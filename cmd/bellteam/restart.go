package main

import (
	"context"
	"errors"
	"fmt"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	"bellteam/internal/supervisor"
	pb "bellteam/proto/bellteam/v1"
)

// upgradeOrder has a daemon before those that call it, so that a new caller never meets an old callee.
var upgradeOrder = []string{daemon.Deliverd, daemon.Roomd, daemon.Schedulerd, daemon.Notifyd, daemon.Mcpd, daemon.Gateway}

type restartCommand struct {
	Daemon string `arg:"" optional:"" help:"gateway, deliverd, roomd, schedulerd, notifyd or mcpd."`
	All    bool   `help:"Restart all six, one after another."`
}

func (c *restartCommand) Run(ctx context.Context, root layout.Root) error {
	if c.All == (c.Daemon != "") {
		return errors.New("name one daemon to restart, or give --all")
	}
	names := []string{c.Daemon}
	if c.All {
		names = upgradeOrder
	}
	conn, err := connect(root, daemon.Supervisor)
	if err != nil {
		return err
	}
	defer conn.Close()
	server := pb.NewSupervisorServiceClient(conn)
	status, err := server.GetStatus(ctx, &pb.GetStatusRequest{OmitSeats: true})
	if err != nil {
		return err
	}
	if status.GetGeneration() != supervisor.Generation {
		return fmt.Errorf("the running BellTeam %s cannot take this version's daemons: stop it and start it again, "+
			"as with `systemctl restart bellteam`", status.GetVersion())
	}
	for _, name := range names {
		restarted, err := server.RestartDaemon(ctx, &pb.RestartDaemonRequest{Name: name})
		if err != nil {
			return err
		}
		fmt.Printf("%s is ready (pid %d)\n", name, restarted.GetDaemon().GetPid())
	}
	return nil
}
