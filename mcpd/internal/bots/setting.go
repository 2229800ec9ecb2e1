package bots

import "bellteam/mcpd/internal/tool"

func (t *tools) settingTools() []tool.Tool {
	return []tool.Tool{
		tool.Call("get_settings", t.settings.ListSettings).
			Doc("List BellTeam's optional features."),
		tool.Call("update_settings", t.settings.UpdateSetting).
			Doc("Switch or configure a feature, when the owner asks. With awaitingApproval, end your turn: "+
				"the outcome comes as a message.").
			Required("featureId", "").
			Optional("enabled", "").
			Optional("values", "By field key; no secrets").
			Optional("secretRequestId", `From request_secret with toolId "bellteam-settings"`),
	}
}
