// Package device keeps the Apple devices and browsers that get pushes, and sends to them all.
package device

import (
	"context"
	"crypto/sha256"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const maxDevices = 100

// idOf stands for an address, with which anyone could write to the device.
func idOf(address string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(address))) }

func list(ctx context.Context, db sqlite.Querier) ([]*pb.Device, error) {
	return sqlite.All(ctx, db, sqlite.Message[pb.Device], `SELECT device FROM devices ORDER BY rowid`)
}

// find gives nil for an id that no device has.
func find(ctx context.Context, db sqlite.Querier, id string) (*pb.Device, error) {
	return sqlite.First(sqlite.All(ctx, db, sqlite.Message[pb.Device], `SELECT device FROM devices WHERE id = ?`, id))
}

// register adds a device, or renews the one with its address.
func register(ctx context.Context, tx *changelog.Tx, device *pb.Device) error {
	now := timestamppb.Now()
	device.Id, device.RegisteredAt, device.RenewedAt = idOf(device.GetAddress()), now, now
	all, err := list(ctx, tx)
	if err != nil {
		return err
	}
	for _, known := range all {
		if known.GetId() == device.GetId() {
			device.RegisteredAt, device.Error = known.GetRegisteredAt(), known.GetError()
			return save(ctx, tx, device)
		}
	}
	if len(all) >= maxDevices {
		return fault.Conflict("PUSH_DEVICE_LIMIT",
			"%d devices get notifications, which is the limit. Remove one under Settings, Notifications.", maxDevices)
	}
	return save(ctx, tx, device)
}

func save(ctx context.Context, tx *changelog.Tx, device *pb.Device) error {
	return tx.Exec(ctx, `INSERT INTO devices (id, device) VALUES (?, ?) ON CONFLICT DO UPDATE SET device = excluded.device`,
		device.GetId(), sqlite.Proto{Message: device})
}

func remove(ctx context.Context, tx *changelog.Tx, id string) error {
	return tx.Exec(ctx, `DELETE FROM devices WHERE id = ?`, id)
}
