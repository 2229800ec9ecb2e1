package api

func (a *api) noticeRoutes() []route {
	return []route{
		{pattern: "GET /api/notices", summary: "List the notices that stand, newest first.", handler: call(a.notices.ListNotices)},
		{pattern: "POST /api/notices/{noticeId}/dismiss", summary: "Hide a notice.", handler: call(a.notices.DismissNotice)},
	}
}
