package owner

import (
	"cmp"
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

const maxChannelBody = 32 << 10

func (a *api) channelRoutes() []route.Route {
	channels := pb.NewChannelServiceClient(a.Notifyd)
	create := func(r *http.Request, request *pb.CreateChannelRequest) (*pb.CreateChannelResponse, error) {
		request.Language = cmp.Or(request.GetLanguage(), acceptedLanguages(r))
		request.LinkBase = cmp.Or(request.LinkBase, new(siteOf(r)))
		return channels.CreateChannel(r.Context(), request)
	}
	return []route.Route{
		route.Call("GET /api/channels", channels.ListChannels).
			Doc("List the channels that get notifications, without their URLs."),
		route.Reply("POST /api/channels", create).
			Doc("Add a channel by its shoutrrr URL.").
			Status(http.StatusCreated).
			MaxBody(maxChannelBody).
			Wrap(a.confidential(maxChannelBody)),
		route.Call("PATCH /api/channels/{channelId}", channels.UpdateChannel).
			Doc("Change a channel's name, links or language, or whether it gets the text.").
			MaxBody(maxChannelBody),
		route.Call("DELETE /api/channels/{channelId}", channels.DeleteChannel).
			Doc("Remove a channel.").
			Status(http.StatusNoContent),
		route.Call("POST /api/channels/{channelId}/test", channels.TestChannel).
			Doc("Send a channel a notification, and say how that went."),
	}
}

// siteOf gives the address at which the client has reached BellTeam.
func siteOf(r *http.Request) string {
	if r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
