package bots

import "bellteam/mcpd/internal/tool"

func (t *tools) setupTools() []tool.Tool {
	return []tool.Tool{
		tool.Call("complete_setup", t.setup.CompleteSetup).
			Doc("End the first run. Only for the guide."),
	}
}
