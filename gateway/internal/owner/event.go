package owner

import (
	"bellteam/gateway/internal/events"
	"bellteam/gateway/internal/route"
)

func (a *api) eventRoutes() []route.Route {
	return []route.Route{
		route.Raw("GET /api/events", a.Events).
			Doc("Follow changes as server-sent events.").
			Query("detail", "1 for the stream that says what changed. The plain one has only `ready` and `messages`.").
			Header("Last-Event-ID", "On the detail stream, the id of the last event seen. What came after it is sent first.").
			Query("lastEventId", "The same, for a new EventSource, which cannot set headers. The header wins.").
			ReturnsEvents(events.Payloads),
	}
}
