package main

import (
	"context"
	"fmt"

	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

type deviceCommand struct {
	Approve deviceApproveCommand `cmd:"" help:"Pair the device that shows a code."`
	List    deviceListCommand    `cmd:"" help:"List the paired devices."`
	Revoke  deviceRevokeCommand  `cmd:"" help:"Revoke a device, and end its streams and notifications."`
}

type deviceApproveCommand struct {
	Code string `arg:"" help:"The code on your own device's screen. Never one that a bot or a person has sent you."`
}

func (c *deviceApproveCommand) Run(ctx context.Context, root layout.Root) error {
	return withPairing(root, func(pairing pb.PairingServiceClient) error {
		approved, err := pairing.ApprovePairing(ctx, &pb.ApprovePairingRequest{Code: c.Code})
		if err == nil {
			_, err = fmt.Printf("Paired %q, at %s.\n", approved.GetDevice().GetName(), approved.GetDevice().GetAddress())
		}
		return err
	})
}

type deviceListCommand struct {
	JSON bool `help:"Print JSON."`
}

func (c *deviceListCommand) Run(ctx context.Context, root layout.Root) error {
	return printCredentials(ctx, root, c.JSON, (*pb.ListCredentialsResponse).GetDevices)
}

type deviceRevokeCommand struct {
	Label string `arg:"" help:"The device's label, as 'bellteam device list' shows it."`
}

func (c *deviceRevokeCommand) Run(ctx context.Context, root layout.Root) error {
	return withPairing(root, func(pairing pb.PairingServiceClient) error {
		_, err := pairing.RevokeDevice(ctx, &pb.RevokeDeviceRequest{DeviceId: c.Label})
		return err
	})
}
