package tools

import "slices"

// timing has what is common to a bot's and a room's schedule.
var timing = []arg{
	optional("id", "Replace this schedule"),
	optional("name", ""),
	required("kind", ""),
	optional("at", "once: with its UTC offset"),
	optional("expression", "cron"),
	optional("intervalDays", ""),
	optional("startDate", "interval_days: YYYY-MM-DD"),
	optional("time", "interval_days: HH:mm"),
	optional("intervalHours", ""),
	optional("startHour", "interval_hours: each day from"),
	optional("endHour", "interval_hours: until"),
	optional("minute", "interval_hours"),
	optional("timezone", "Give the owner's; the default is Asia/Tokyo"),
	optional("enabled", ""),
}

func (t *tools) scheduleTools() []tool {
	id, room := required("id", ""), required("roomId", "")
	return []tool{
		{
			name: "set_schedule", description: "Schedule a prompt to a bot, or a shell command, which costs no turn and reports only failure.", self: true,
			args:    slices.Concat(timing, []arg{optional("prompt", ""), optional("command", ""), optional("timeoutSeconds", "For a command; default 3600"), botID}),
			handler: call(t.schedules.SetSchedule),
		},
		{name: "list_schedules", description: "List a bot's schedules.", self: true, paged: "schedules", args: []arg{botID}, handler: call(t.schedules.ListSchedules)},
		{name: "remove_schedule", description: "Delete a bot's schedule.", self: true, args: []arg{id, botID}, handler: call(t.schedules.RemoveSchedule)},
		{
			name: "set_room_schedule", description: "Schedule a post in a room that you represent.",
			args:    slices.Concat([]arg{room}, timing, []arg{required("prompt", ""), optional("targets", "Ids of who answers; default automatic")}),
			handler: call(t.schedules.SetSchedule),
		},
		{name: "list_room_schedules", description: "List a room's schedules.", paged: "schedules", args: []arg{room}, handler: call(t.schedules.ListSchedules)},
		{name: "remove_room_schedule", description: "Delete a schedule of a room that you represent.", args: []arg{room, id}, handler: call(t.schedules.RemoveSchedule)},
	}
}
