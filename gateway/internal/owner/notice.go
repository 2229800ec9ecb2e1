package owner

import "bellteam/gateway/internal/route"

func (a *api) noticeRoutes() []route.Route {
	return []route.Route{
		route.Call("GET /api/notices", a.notices.ListNotices).
			Doc("List the notices that stand, newest first."),
		route.Call("POST /api/notices/{noticeId}/dismiss", a.notices.DismissNotice).
			Doc("Hide a notice."),
	}
}
