package device

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	"bellteam/notifyd/internal/diagnostic"
	"bellteam/notifyd/internal/push"
	pb "bellteam/proto/bellteam/v1"
)

const noticeTopic = "push/apple"

// Any reports whether a push would go anywhere.
func (s Service) Any(ctx context.Context) (bool, error) {
	return sqlite.One[bool](ctx, s.Log, `SELECT EXISTS (SELECT 1 FROM devices)`)
}

// Broadcast sends to all devices at once, and to each in order. It writes nothing before it has sent,
// so it works on a full disk. A push that fails is noted on its device, and is not tried again.
func (s Service) Broadcast(ctx context.Context, alerts []*pb.Alert) error {
	devices, err := list(ctx, s.Log)
	var sending sync.WaitGroup
	for _, device := range devices {
		sending.Go(func() { s.sendAll(ctx, device, alerts) })
	}
	sending.Wait()
	return errors.Join(err, ctx.Err())
}

func (s Service) sendAll(ctx context.Context, device *pb.Device, alerts []*pb.Alert) {
	var sender push.Sender = s.Browsers
	if device.GetKind() == pb.DeviceKind_DEVICE_KIND_APPLE {
		sender = s.Apple
	}
	for _, alert := range alerts {
		if alert.GetAt().AsTime().Before(device.GetRegisteredAt().AsTime()) {
			continue
		}
		failure := s.checkPaired(device)
		if failure == nil {
			failure = sender.Send(ctx, device, alert)
		}
		if ctx.Err() != nil {
			return
		}
		if err := s.note(ctx, device, failure); err != nil {
			slog.WarnContext(ctx, "note how a push went", "device", device.GetId(), "error", err)
		}
		// The rest would go the same way, and each wait would hold up the other devices' next pushes.
		if failure != nil {
			return
		}
	}
}

// checkPaired fails for a device whose pairing, or whose token, has been revoked since it registered.
func (s Service) checkPaired(device *pb.Device) error {
	if device.GetCredentialId() == "" {
		return nil
	}
	state, err := s.Credentials.Read()
	if err == nil && state.ByID(device.GetCredentialId()) == nil {
		return push.Gone{Since: device.GetRenewedAt().AsTime()}
	}
	return err
}

// note acts on how a push went. failure is nil if it was accepted.
func (s Service) note(ctx context.Context, device *pb.Device, failure error) error {
	if gone, ok := errors.AsType[push.Gone](failure); ok {
		return s.drop(ctx, device.GetId(), gone.Since)
	}
	var problem *pb.SettingError
	if failure != nil {
		shown := fault.From(failure)
		problem = &pb.SettingError{Code: shown.Code, Message: shown.Message}
	}
	err := errors.Join(s.setProblem(ctx, device, problem), s.report(ctx, device, failure))
	device.Error = problem
	return err
}

// drop removes a device, unless it has registered again since it was gone.
func (s Service) drop(ctx context.Context, id string, since time.Time) error {
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		current, err := find(ctx, tx, id)
		// Apple's time comes to us in whole seconds, if at all.
		if current == nil || !since.IsZero() && current.GetRenewedAt().GetSeconds() > since.Unix() {
			return err
		}
		slog.InfoContext(ctx, "dropped a device that is gone", "device", id)
		return remove(ctx, tx, id)
	})
}

func (s Service) setProblem(ctx context.Context, device *pb.Device, problem *pb.SettingError) error {
	if proto.Equal(device.GetError(), problem) {
		return nil
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		current, err := find(ctx, tx, device.GetId())
		if current == nil {
			return err
		}
		current.Error = problem
		return save(ctx, tx, current)
	})
}

// report tells the diagnostics of a failure, and the owner of one that only they can end.
func (s Service) report(ctx context.Context, device *pb.Device, failure error) error {
	if failure == nil && device.GetKind() == pb.DeviceKind_DEVICE_KIND_APPLE && device.GetError() != nil {
		return daemon.Notify(ctx, s.Notices, noticeTopic, nil)
	}
	if failure == nil || fault.Is(failure, push.CodeNotConfigured) {
		return nil
	}
	slog.WarnContext(ctx, "a push failed", "device", device.GetId(), "error", failure)
	shown := fault.From(failure)
	log := "device=" + wire.Name(device.GetKind()) + "\nerror=" + shown.Error()
	if shown.Code != push.CodeMisconfigured {
		return s.Diagnostics.Report(ctx, diagnostic.PushSendFailed, log)
	}
	return errors.Join(daemon.Notify(ctx, s.Notices, noticeTopic, shown), s.Diagnostics.Report(ctx, diagnostic.PushUnavailable, log))
}
