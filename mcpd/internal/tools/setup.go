package tools

func (t *tools) setupTools() []tool {
	return []tool{
		{name: "complete_setup", description: "End the first run. Only for the guide.", handler: call(t.setup.CompleteSetup)},
	}
}
