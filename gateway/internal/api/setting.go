package api

func (a *api) settingRoutes() []route {
	return []route{
		{pattern: "GET /api/settings", summary: "List the optional features. A secret's value is never given.", handler: call(a.settings.ListSettings)},
		{pattern: "PATCH /api/settings/{featureId}", summary: "Switch a feature, or change the values that are sent.", handler: call(a.settings.UpdateSetting)},
	}
}
