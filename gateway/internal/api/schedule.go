package api

import (
	"net/http"
	"slices"
)

func (a *api) scheduleRoutes() []route {
	return slices.Concat(
		a.scheduleRoutesOf("/api/bots/{botId}/schedules"),
		a.scheduleRoutesOf("/api/rooms/{roomId}/schedules"),
		[]route{
			{pattern: "POST /api/schedules/preview", summary: "Check a timing, and give its next five due times.", handler: call(a.schedules.PreviewSchedule)},
			{pattern: "GET /api/schedules/waiting", summary: "List the scheduled commands that wait, oldest first.", handler: call(a.schedules.ListWaitingCommands)},
		},
	)
}

func (a *api) scheduleRoutesOf(all string) []route {
	one := all + "/{scheduleId=id}"
	return []route{
		{pattern: "GET " + all, summary: "List the schedules.", handler: call(a.schedules.ListSchedules)},
		{pattern: "POST " + all, summary: "Add a schedule, or with an id replace it.", handler: call(a.schedules.SetSchedule), status: http.StatusCreated},
		{pattern: "PUT " + one, summary: "Replace a schedule.", handler: call(a.schedules.SetSchedule)},
		{pattern: "PATCH " + one, summary: "Switch a schedule on or off.", handler: call(a.schedules.SwitchSchedule)},
		{pattern: "DELETE " + one, summary: "Delete a schedule, and end its command if that is running.", handler: call(a.schedules.RemoveSchedule), status: http.StatusNoContent},
		{pattern: "POST " + one + "/run", summary: "Run a schedule once, now. It stays as it is.", handler: call(a.schedules.RunSchedule), status: http.StatusAccepted},
		{
			pattern: "GET " + one + "/runs", summary: "List a schedule's runs, newest first.", handler: call(a.schedules.ListScheduleRuns),
			params: []param{query("limit", "How many. Without it, all that are kept.")},
		},
		{pattern: "POST " + one + "/runs/{runId}/cancel", summary: "Cancel a run that waits.", handler: call(a.schedules.CancelScheduleRun)},
	}
}
