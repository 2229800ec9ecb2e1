package apns

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/network/lan"
	"bellteam/notifyd/internal/outside"
	"bellteam/notifyd/internal/push"
	pb "bellteam/proto/bellteam/v1"
)

// A relay is run by whoever ships the app, and sends to the devices whose purchase it accepts.
type relay struct {
	client *http.Client
	origin string
}

type relayAnswer struct {
	Configured, Accepted bool
	Environments         []string
	Error                struct{ Code string }
}

func newRelay(client *http.Client, address string) (route, error) {
	origin, ok := lan.Origin(address)
	if !ok {
		return nil, misconfigured("relayUrl must be an https origin with no path")
	}
	return relay{client, origin}, nil
}

func (r relay) call(ctx context.Context, path string, body any) (status int, answer relayAnswer, err error) {
	status, reply, err := outside.Call(ctx, r.client, r.origin+"/v1/notifications/"+path, body)
	if err != nil {
		return 0, answer, push.Unreachable("The relay", err)
	}
	_ = json.Unmarshal(reply, &answer) // Anything else is neither configured nor accepted.
	return status, answer, nil
}

func (r relay) environments(ctx context.Context) ([]string, error) {
	status, answer, err := r.call(ctx, "status", nil)
	if err == nil && (status != http.StatusOK || !answer.Configured) {
		return nil, misconfigured("The relay answered %d, and does not say that it is configured", status)
	}
	return slices.DeleteFunc(answer.Environments, func(name string) bool { return !IsEnvironment(name) }), err
}

func (r relay) Send(ctx context.Context, device *pb.Device, alert *pb.Alert) error {
	if device.GetSignedTransaction() == "" {
		return fault.Unavailable(push.CodeNotConfigured, "The relay sends only to a device that has shown a purchase.")
	}
	asked := time.Now()
	status, answer, err := r.call(ctx, "send", object{
		"signedTransaction": device.GetSignedTransaction(), "id": collapseID(alert), "payload": payloadOf(device, alert),
		"device": object{"token": device.GetAddress(), "environment": device.GetEnvironment(), "server": device.GetServer()},
	})
	switch {
	case err != nil, answer.Accepted:
		return err
	case status == http.StatusGone:
		return push.Gone{Since: asked}
	}
	return fault.Upstream(push.CodeRefused, "The relay answered %d %.60q.", status, answer.Error.Code)
}
