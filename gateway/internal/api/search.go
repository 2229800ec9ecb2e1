package api

import "bellteam/internal/timeline/search"

func (a *api) searchRoutes() []route {
	return []route{{
		pattern: "GET /api/search", summary: "Find messages in all chats and rooms, newest first.",
		handler: call(search.Everywhere{a.Deliverd, a.Roomd}.Search),
		params: []param{
			query("q", "Words, all of which must match."),
			query("in", "A bot's or a room's id, to search only there."),
			query("limit", "20 unless given, and held within 1 to 100."),
			query("cursor", "The `next` of the page before."),
		},
	}}
}
