// Package push is what the ways of sending a push have in common: its words, and how it can fail.
package push

import (
	"context"
	"time"

	"bellteam/internal/fault"
	"bellteam/notifyd/internal/outside"
	pb "bellteam/proto/bellteam/v1"
)

// Lifetime is how long an alert is news, to us and to a service that waits for the device.
const Lifetime = 24 * time.Hour

// The faults of a Sender.
const (
	// CodeNotConfigured is no failure: the owner has not set this kind of push up, or has switched it off.
	CodeNotConfigured = "PUSH_NOT_CONFIGURED"
	// CodeMisconfigured holds for every device, until the owner mends something.
	CodeMisconfigured = "PUSH_CONFIGURATION_INVALID"
	// CodeRefused is about one device or one push.
	CodeRefused = "PUSH_REFUSED"
	// CodeUnreachable may be over by the next push.
	CodeUnreachable = "PUSH_SERVICE_UNREACHABLE"
)

// A Sender hands a push to a device's service, once. It fails with Gone or a fault.
type Sender interface {
	Send(context.Context, *pb.Device, *pb.Alert) error
}

// Gone says that a device's address has been dead since a time.
type Gone struct{ Since time.Time } //nolint:errname // It reads as a verdict.

func (Gone) Error() string { return "the device is gone" }

// Unreachable is the fault of a request that got no answer.
func Unreachable(service string, err error) error {
	return fault.Unavailable(CodeUnreachable, "%s cannot be reached: %v.", service, outside.Cause(err))
}

// Conversation gives bots/<id> or rooms/<id>, or "" for an alert that belongs to none.
func Conversation(alert *pb.Alert) string {
	switch {
	case alert.GetRoomId() != "":
		return "rooms/" + alert.GetRoomId()
	case alert.GetSenderId() != "":
		return "bots/" + alert.GetSenderId()
	}
	return ""
}

// Path gives the screen of the web app that a tap opens.
func Path(alert *pb.Alert) string {
	switch {
	case IsCard(alert):
		return "/inbox"
	case alert.GetKind() == pb.AlertKind_ALERT_KIND_NOTICE:
		return "/"
	}
	return "/" + Conversation(alert)
}

// IsCard is true for an alert of something that waits for the owner's answer.
func IsCard(alert *pb.Alert) bool {
	kind := alert.GetKind()
	return kind == pb.AlertKind_ALERT_KIND_CARD || kind == pb.AlertKind_ALERT_KIND_OWNER_QUESTION || kind == pb.AlertKind_ALERT_KIND_SECRET_REQUEST
}
