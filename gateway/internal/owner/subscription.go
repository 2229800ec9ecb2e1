package owner

import (
	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) subscriptionRoutes() []route.Route {
	subscription := pb.NewSubscriptionServiceClient(a.Notifyd)
	return []route.Route{
		route.Call("GET /api/subscription", subscription.GetSubscription).
			Doc("Read what is known of the Apple app's purchase. The server gates nothing."),
		route.Call("POST /api/subscription/verify", subscription.VerifySubscription).
			Doc("Have a purchase verified.").
			MaxBody(maxAppBody),
		route.Call("POST /api/subscription/refresh", subscription.RefreshSubscription).
			Doc("Have the stored purchase verified again."),
		route.Call("POST /api/subscription/setup-test", subscription.TestSetup).
			Doc("Run one turn of the guide, and give its reply."),
	}
}
