package tools

func (t *tools) settingTools() []tool {
	return []tool{
		{name: "get_settings", description: "List BellTeam's optional features.", handler: call(t.settings.ListSettings)},
		{
			name: "update_settings", description: "Switch or configure a feature, when the owner asks. With awaitingApproval, end your turn: the outcome comes as a message.",
			args: []arg{
				required("featureId", ""), optional("enabled", ""), optional("values", "By field key; no secrets"),
				optional("secretRequestId", `From request_secret with toolId "bellteam-settings"`),
			},
			handler: call(t.settings.UpdateSetting),
		},
	}
}
