package owner

import (
	"bellteam/gateway/internal/route"
	"bellteam/internal/timeline/search"
)

func (a *api) searchRoutes() []route.Route {
	return []route.Route{
		route.Call("GET /api/search", search.Everywhere{a.Deliverd, a.Roomd}.Search).
			Doc("Find messages in all chats and rooms, newest first.").
			Query("q", "Words, all of which must match.").
			Query("in", "A bot's or a room's id, to search only there.").
			Query("limit", "20 unless given, and held within 1 to 100.").
			Query("cursor", "The `next` of the page before."),
	}
}
