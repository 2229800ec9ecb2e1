package owner

import (
	"cmp"
	"net/http"

	"bellteam/gateway/internal/access"
	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

// maxAppBody is for what the Apple app sends besides messages. A diagnostic's log may grow sixfold as JSON.
const maxAppBody = 1 << 20

func (a *api) pushRoutes() []route.Route {
	devices := pb.NewDeviceServiceClient(a.Notifyd)
	apns := pb.NewApnsServiceClient(a.Notifyd)
	silence := pb.NewSilenceServiceClient(a.Notifyd)
	registerDevice := func(r *http.Request, request *pb.RegisterDeviceRequest) (*pb.RegisterDeviceResponse, error) {
		request.Language = cmp.Or(request.GetLanguage(), acceptedLanguages(r))
		request.CredentialId = access.PassOf(r).CredentialID
		return devices.RegisterDevice(r.Context(), request)
	}
	registerBrowser := func(r *http.Request, request *pb.RegisterBrowserRequest) (*pb.RegisterBrowserResponse, error) {
		request.CredentialId = access.PassOf(r).CredentialID
		return devices.RegisterBrowser(r.Context(), request)
	}
	return []route.Route{
		route.Call("GET /api/notifications", apns.GetApnsStatus).
			Doc("Say whether the Apple app can be notified."),
		route.Reply("POST /api/notifications/devices", registerDevice).
			Doc("Register an Apple device.").
			MaxBody(maxAppBody),
		route.Call("POST /api/notifications/unregister", devices.UnregisterDevice).
			Doc("Forget an Apple device's token.").
			MaxBody(maxAppBody),
		route.Call("GET /api/notifications/browsers/key", devices.GetWebPushKey).
			Doc("Read the key to which a browser subscribes."),
		route.Reply("POST /api/notifications/browsers", registerBrowser).
			Doc("Register a browser's subscription.").
			MaxBody(maxAppBody),
		route.Call("GET /api/notifications/devices", devices.ListDevices).
			Doc("List the devices and browsers that are notified."),
		route.Call("DELETE /api/notifications/devices/{deviceId}", devices.DeleteDevice).
			Doc("Forget a device or a browser.").
			Status(http.StatusNoContent),
		route.Call("POST /api/notifications/test", devices.TestDevices).
			Doc("Send each device a push, and say how that went."),
		route.Call("GET /api/notifications/apns", apns.GetApnsKeys).
			Doc("Say which keys for Apple's push service there are."),
		route.Call("PUT /api/notifications/apns", apns.SetApnsKey).
			Doc("Save a key for Apple's push service.").
			MaxBody(maxAppBody).
			Wrap(a.confidential(maxAppBody)),
		route.Call("DELETE /api/notifications/apns", apns.DeleteApnsKeys).
			Doc("Remove the keys for Apple's push service.").
			Status(http.StatusNoContent),
		route.Call("GET /api/notifications/silence", silence.GetSilence).
			Doc("Read the quiet hours and what is muted."),
		route.Call("PUT /api/notifications/quiet-hours", silence.SetQuietHours).
			Doc("Set the hours in which nothing is pushed."),
		route.Call("PUT /api/bots/{botId}/mute", silence.SetMute).
			Doc("Stop or resume the pushes of a bot's replies."),
		route.Call("PUT /api/rooms/{roomId}/mute", silence.SetMute).
			Doc("Stop or resume the pushes of a room's posts."),
	}
}
