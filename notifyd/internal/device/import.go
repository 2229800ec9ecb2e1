package device

import (
	"context"
	"fmt"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
	"bellteam/notifyd/internal/apns"
	pb "bellteam/proto/bellteam/v1"
)

// Import registers the original's Apple devices.
func Import(ctx context.Context, im *importer.Import, tx *changelog.Tx) error {
	const name = "state/push-devices.json"
	var entries []struct {
		Token             string `json:"token"`
		Environment       string `json:"environment"`
		Server            string `json:"server"`
		SignedTransaction string `json:"signedTransaction"`
	}
	if !im.ReadJSON(name, &entries) {
		return nil
	}
	for i, entry := range entries {
		device, err := newDevice(pb.DeviceKind_DEVICE_KIND_APPLE, strings.ToLower(entry.Token), &pb.RegisterDeviceRequest{Server: entry.Server})
		if err != nil || !isToken(device.GetAddress()) || !apns.IsEnvironment(entry.Environment) {
			im.Skip(importer.Place{Name: name}, fmt.Sprintf("device %d needs a token, an environment and a server", i+1))
			continue
		}
		device.Environment, device.SignedTransaction = entry.Environment, entry.SignedTransaction
		known, err := find(ctx, tx, idOf(device.GetAddress()))
		if known == nil && err == nil {
			if err = register(ctx, tx, device); err == nil {
				im.Count("devices")
			}
		}
		if refusal, isFault := fault.As(err); isFault {
			im.Skip(importer.Place{Name: name}, fmt.Sprintf("device %d: %s", i+1, refusal.Message))
		} else if err != nil {
			return err
		}
	}
	return nil
}
