// Package apns reaches Apple devices: directly with the owner's key, or through a relay that has one.
package apns

import (
	"context"
	"net/http"
	"sync"

	"bellteam/internal/fault"
	"bellteam/internal/settings"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	"bellteam/notifyd/internal/push"
	pb "bellteam/proto/bellteam/v1"
)

// The environments. A device's token works in only one.
const (
	Development = "development"
	Production  = "production"
)

// Service serves ApnsService, and is a push.Sender.
type Service struct {
	Root     layout.Root
	Settings settings.File
	Client   *http.Client

	editing sync.Mutex // Held from reading the configuration to writing it.
	// loaded keeps the provider tokens, which Apple wants used for 20 minutes at least.
	loaded userfile.Cache[*direct]
}

// A route is one way to Apple.
type route interface {
	push.Sender
	environments(context.Context) ([]string, error)
}

// route follows the settings as they now are.
func (s *Service) route() (route, error) {
	feature, err := s.Settings.Get(settings.Notifications)
	switch address := feature.Values["relayUrl"]; {
	case err != nil:
		return nil, err
	case !feature.Enabled:
		return nil, fault.Unavailable(push.CodeNotConfigured,
			"Notifications to the Apple app are off. Switch them on under Settings, Notifications.")
	case address != "":
		return newRelay(s.Client, address)
	}
	return s.loadDirect()
}

// Send hands a push to Apple or to the relay.
func (s *Service) Send(ctx context.Context, device *pb.Device, alert *pb.Alert) error {
	way, err := s.route()
	if err != nil {
		return err
	}
	return way.Send(ctx, device, alert)
}

// Environments gives those that can be reached.
func (s *Service) Environments(ctx context.Context) ([]string, error) {
	way, err := s.route()
	if err != nil {
		return nil, err
	}
	return way.environments(ctx)
}

// GetApnsStatus gives a fault as part of its answer.
func (s *Service) GetApnsStatus(ctx context.Context, _ *pb.GetApnsStatusRequest) (*pb.GetApnsStatusResponse, error) {
	environments, err := s.Environments(ctx)
	status := &pb.GetApnsStatusResponse{Configured: len(environments) > 0, Environments: environments}
	if shown, isFault := fault.As(err); !isFault {
		return status, err
	} else if shown.Code != push.CodeNotConfigured {
		status.Error = &pb.SettingError{Code: shown.Code, Message: shown.Message}
	}
	return status, nil
}

func IsEnvironment(name string) bool { return name == Development || name == Production }
