package main

import (
	"context"
	"fmt"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	gp "bellteam/proto/bellteam/guest/v1"
)

type keyCommand struct {
	Create keyCreateCommand `cmd:"" help:"Make a guest's key and print it, this once."`
	List   keyListCommand   `cmd:"" help:"List the keys."`
	Revoke keyRevokeCommand `cmd:"" help:"Revoke a key, and take its guest out of every room."`
}

func withAccounts(root layout.Root, use func(gp.AccountServiceClient) error) error {
	conn, err := connect(root, daemon.Roomd)
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(gp.NewAccountServiceClient(conn))
}

type keyCreateCommand struct {
	Label string `arg:"" help:"What rooms call the guest."`
}

func (c *keyCreateCommand) Run(ctx context.Context, root layout.Root) error {
	return withAccounts(root, func(accounts gp.AccountServiceClient) error {
		created, err := accounts.CreateKey(ctx, &gp.CreateKeyRequest{Label: c.Label})
		if err == nil {
			_, err = fmt.Println(created.GetKey())
		}
		return err
	})
}

type keyListCommand struct {
	JSON bool `help:"Print JSON."`
}

func (c *keyListCommand) Run(ctx context.Context, root layout.Root) error {
	return withAccounts(root, func(accounts gp.AccountServiceClient) error {
		listed, err := accounts.ListKeys(ctx, new(gp.ListKeysRequest))
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(listed)
		}
		keys := table{{"LABEL", "CREATED", "LAST USED"}}
		for _, account := range listed.GetKeys() {
			used := "never"
			if account.GetUsedAt() != nil {
				used = account.GetUsedAt().AsTime().Local().Format("2006-01-02 15:04")
			}
			keys.add(account.GetLabel(), account.GetCreatedAt().AsTime().Local().Format(time.DateOnly), used)
		}
		_, err = fmt.Print(&keys)
		return err
	})
}

type keyRevokeCommand struct {
	Label string `arg:"" help:"The key's label, as 'bellteam key list' shows it."`
}

func (c *keyRevokeCommand) Run(ctx context.Context, root layout.Root) error {
	return withAccounts(root, func(accounts gp.AccountServiceClient) error {
		_, err := accounts.RevokeKey(ctx, &gp.RevokeKeyRequest{Label: c.Label})
		return err
	})
}
