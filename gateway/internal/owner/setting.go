package owner

import "bellteam/gateway/internal/route"

func (a *api) settingRoutes() []route.Route {
	return []route.Route{
		route.Call("GET /api/settings", a.settings.ListSettings).
			Doc("List the optional features. A secret's value is never given."),
		route.Call("PATCH /api/settings/{featureId}", a.settings.UpdateSetting).
			Doc("Switch a feature, or change the values that are sent."),
	}
}
