// Package browser sends Web Push: encrypted for one browser, through its maker's service.
package browser

import (
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"bellteam/internal/fault"
	"bellteam/internal/network/internet"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	"bellteam/notifyd/internal/push"
	"bellteam/notifyd/internal/schema"
	pb "bellteam/proto/bellteam/v1"
)

// storedKey identifies this server to the services. Every subscription is bound to it.
const storedKey = schema.Single("web-push-key")

// recordSize is what every push is padded to. The standard allows 4,096 bytes, but Mozilla's service refuses more than
// about 3,000 for Firefox on Android.
const recordSize = 2048

var encode = base64.RawURLEncoding.EncodeToString

// Sender is a push.Sender.
type Sender struct {
	Log *changelog.Log
	// Client should come from NewClient.
	Client *http.Client

	making sync.Mutex // Held from looking for the key to storing a new one.
}

// PublicKey gives the key to which browsers subscribe.
func (s *Sender) PublicKey(ctx context.Context) (string, error) {
	key, err := s.key(ctx)
	if err != nil {
		return "", err
	}
	return encode(key.PublicKey().Bytes()), nil
}

func (s *Sender) key(ctx context.Context) (*ecdh.PrivateKey, error) {
	s.making.Lock()
	defer s.making.Unlock()
	stored := new(wrapperspb.BytesValue)
	if err := storedKey.Read(ctx, s.Log, stored); err != nil {
		return nil, err
	} else if stored.GetValue() != nil {
		return ecdh.P256().NewPrivateKey(stored.GetValue())
	}
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	return key, storedKey.Write(ctx, s.Log, wrapperspb.Bytes(key.Bytes()))
}

// AreKeys reports whether a push can be encrypted for these.
func AreKeys(keys *pb.BrowserKeys) bool {
	point, notPoint := base64.RawURLEncoding.DecodeString(strings.TrimRight(keys.GetP256Dh(), "="))
	secret, notSecret := base64.RawURLEncoding.DecodeString(strings.TrimRight(keys.GetAuth(), "="))
	_, offCurve := ecdh.P256().NewPublicKey(point)
	return errors.Join(notPoint, notSecret, offCurve) == nil && len(secret) == 16
}

// Send hands a push to the browser's service.
func (s *Sender) Send(ctx context.Context, device *pb.Device, alert *pb.Alert) error {
	key, err := s.key(ctx)
	if err != nil {
		return err
	}
	keys := webpush.Keys{Auth: device.GetKeys().GetAuth(), P256dh: device.GetKeys().GetP256Dh()}
	asked := time.Now()
	response, err := webpush.SendNotificationWithContext(ctx, payloadOf(device, alert),
		&webpush.Subscription{Endpoint: device.GetAddress(), Keys: keys},
		&webpush.Options{
			HTTPClient: s.Client, VAPIDPrivateKey: encode(key.Bytes()), VAPIDPublicKey: encode(key.PublicKey().Bytes()),
			Subscriber: contact(device), TTL: int(push.Lifetime.Seconds()), Urgency: webpush.UrgencyHigh, RecordSize: recordSize,
			// A topic has at most 32 characters.
			Topic: strings.ReplaceAll(rpc.DeriveID(alert.GetId()), "-", ""),
		})
	if errors.Is(err, internet.ErrPrivate) {
		return errEndpoint
	} else if err != nil {
		return push.Unreachable("The browser's push service", err)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status/100 == 2:
		return nil
	case status == http.StatusNotFound, status == http.StatusGone:
		return push.Gone{Since: asked}
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return fault.Unavailable(push.CodeUnreachable, "The browser's push service answered %d. The next push is tried as usual.", status)
	default:
		return fault.Upstream(push.CodeRefused,
			"The browser's push service answered %d. Switch notifications off and on again in that browser.", status)
	}
}

// contact is whom a service may write to. It has to be an https URL or a mail address, and we have no mail.
func contact(device *pb.Device) string {
	if strings.HasPrefix(device.GetServer(), "https:") {
		return device.GetServer()
	}
	return "bellteam@example.com"
}

// payloadOf is what the web app's service worker reads.
func payloadOf(device *pb.Device, alert *pb.Alert) []byte {
	payload, _ := json.Marshal(map[string]string{ // Strings always encode.
		"title": push.Title(alert), "body": push.Body(alert, device.GetLanguage()),
		"kind": wire.Name(alert.GetKind()), "id": alert.GetId(), "path": push.Path(alert),
	})
	return payload
}
