package api

func (a *api) eventRoutes() []route {
	return []route{{
		pattern: "GET /api/events", summary: "Follow changes as server-sent events.", handler: raw(streamType, a.Events),
		params: []param{
			query("detail", "1 for the stream that says what changed. The plain one has only `ready` and `messages`."),
			header("Last-Event-ID", "On the detail stream, the id of the last event seen. What came after it is sent first."),
			query("lastEventId", "The same, for a new EventSource, which cannot set headers. The header wins."),
		},
	}}
}
