package main

import (
	"context"
	"fmt"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

type tokenCommand struct {
	Create tokenCreateCommand `cmd:"" help:"Make an owner's token and print it, this once."`
	List   tokenListCommand   `cmd:"" help:"List the tokens."`
	Revoke tokenRevokeCommand `cmd:"" help:"Revoke a token, and end its streams."`
}

func withPairing(root layout.Root, use func(pb.PairingServiceClient) error) error {
	conn, err := connect(root, daemon.Gateway)
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(pb.NewPairingServiceClient(conn))
}

type tokenCreateCommand struct {
	Label string `arg:"" help:"What the token is for. Cards that it answers show this."`
}

func (c *tokenCreateCommand) Run(ctx context.Context, root layout.Root) error {
	return withPairing(root, func(pairing pb.PairingServiceClient) error {
		created, err := pairing.CreateToken(ctx, &pb.CreateTokenRequest{Name: c.Label})
		if err == nil {
			_, err = fmt.Println(created.GetToken())
		}
		return err
	})
}

type tokenListCommand struct {
	JSON bool `help:"Print JSON."`
}

func (c *tokenListCommand) Run(ctx context.Context, root layout.Root) error {
	return printCredentials(ctx, root, c.JSON, (*pb.ListCredentialsResponse).GetTokens)
}

// printCredentials prints a table of those that pick gives. The JSON has both devices and tokens.
func printCredentials(ctx context.Context, root layout.Root, asJSON bool, pick func(*pb.ListCredentialsResponse) []*pb.OwnerCredential) error {
	return withPairing(root, func(pairing pb.PairingServiceClient) error {
		listed, err := pairing.ListCredentials(ctx, &pb.ListCredentialsRequest{})
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(listed)
		}
		rows := table{{"LABEL", "CREATED", "LAST USED", "FROM"}}
		for _, one := range pick(listed) {
			used := "never"
			if one.GetUsedAt() != nil {
				used = one.GetUsedAt().AsTime().Local().Format("2006-01-02 15:04")
			}
			rows.add(one.GetName(), one.GetCreatedAt().AsTime().Local().Format(time.DateOnly), used, one.GetAddress())
		}
		_, err = fmt.Print(&rows)
		return err
	})
}

type tokenRevokeCommand struct {
	Label string `arg:"" help:"The token's label, as 'bellteam token list' shows it."`
}

func (c *tokenRevokeCommand) Run(ctx context.Context, root layout.Root) error {
	return withPairing(root, func(pairing pb.PairingServiceClient) error {
		_, err := pairing.RevokeToken(ctx, &pb.RevokeTokenRequest{TokenId: c.Label})
		return err
	})
}
