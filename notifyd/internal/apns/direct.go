package apns

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/sideshow/apns2"
	"github.com/sideshow/apns2/token"

	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	"bellteam/notifyd/internal/push"
	pb "bellteam/proto/bellteam/v1"
)

// direct talks to Apple with the owner's keys.
type direct struct {
	topic   string
	clients map[string]*apns2.Client // by environment
}

func (s *Service) loadDirect() (*direct, error) {
	loaded, err := s.loaded.Get(s.path(configFile), func() (*direct, error) {
		stored, err := s.readConfig()
		if err != nil {
			return nil, err
		}
		return s.newDirect(stored)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Unavailable(push.CodeNotConfigured,
			"The server has no key for Apple's push service. Add one under Settings, Notifications.")
	} else if err != nil {
		// What is wrong may be a key's file, whose mending the cache would not notice.
		s.loaded.Forget(s.path(configFile))
	}
	return loaded, err
}

func (s *Service) newDirect(stored config) (*direct, error) {
	d := &direct{topic: stored.Topic, clients: map[string]*apns2.Client{}}
	tokens := map[string]*token.Token{}
	for environment, key := range stored.Keys {
		if tokens[key.KeyID] == nil {
			text, err := userfile.ReadText(s.path(key.File))
			if err == nil {
				tokens[key.KeyID], err = newToken(stored.TeamID, key.KeyID, text)
			}
			if err != nil {
				return nil, misconfigured("%s: %v", s.path(key.File), err)
			}
		}
		host := apns2.HostDevelopment
		if environment == Production {
			host = apns2.HostProduction
		}
		d.clients[environment] = &apns2.Client{Host: host, Token: tokens[key.KeyID], HTTPClient: s.Client}
	}
	return d, nil
}

// newToken signs once, as a push would swallow the error.
func newToken(teamID, keyID, keyText string) (*token.Token, error) {
	key, err := token.AuthKeyFromBytes([]byte(keyText))
	signer := &token.Token{AuthKey: key, KeyID: keyID, TeamID: teamID}
	if err == nil {
		_, err = signer.Generate()
	}
	if err != nil {
		return nil, errors.New("the key must be the whole .p8 file that Apple gave, from BEGIN PRIVATE KEY on")
	}
	return signer, nil
}

func (d *direct) environments(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(d.clients)), nil
}

func (d *direct) Send(ctx context.Context, device *pb.Device, alert *pb.Alert) error {
	client := d.clients[device.GetEnvironment()]
	if client == nil {
		return fault.Upstream(push.CodeRefused, "The server has no key for the %s environment.", device.GetEnvironment())
	}
	response, err := client.PushWithContext(ctx, &apns2.Notification{
		DeviceToken: device.GetAddress(), Topic: d.topic, Payload: payloadOf(device, alert), CollapseID: collapseID(alert),
		PushType: apns2.PushTypeAlert, Priority: apns2.PriorityHigh, Expiration: time.Now().Add(push.Lifetime),
	})
	if err != nil {
		return push.Unreachable("Apple's push service", err)
	}
	return verdict(response)
}

func verdict(response *apns2.Response) error {
	answer := fmt.Sprintf("Apple answered %d %.60s", response.StatusCode, response.Reason)
	switch status, reason := response.StatusCode, response.Reason; {
	case response.Sent():
		return nil
	case status == http.StatusGone:
		return push.Gone{Since: response.Timestamp.Time}
	case status == http.StatusForbidden:
		return misconfigured("%s. Check the key, its id, the team id and the server's clock", answer)
	case reason == apns2.ReasonBadTopic, reason == apns2.ReasonTopicDisallowed:
		return misconfigured("%s. Check the bundle id", answer)
	case reason == apns2.ReasonBadDeviceToken, reason == apns2.ReasonDeviceTokenNotForTopic:
		// Not Gone: a wrong environment or bundle id gives these too, and would erase every device.
		return fault.Upstream(push.CodeRefused, "%s. The app may have another bundle id, or be built for the other environment.", answer)
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return fault.Unavailable(push.CodeUnreachable, "%s. The next push is tried as usual.", answer)
	default:
		return fault.Upstream(push.CodeRefused, "%s.", answer)
	}
}

func misconfigured(format string, args ...any) error {
	return fault.Unavailable(push.CodeMisconfigured, "Apple devices get no notifications. "+format+".", args...)
}
