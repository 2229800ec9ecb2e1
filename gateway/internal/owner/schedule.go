package owner

import (
	"net/http"
	"slices"

	"bellteam/gateway/internal/route"
)

func (a *api) scheduleRoutes() []route.Route {
	return slices.Concat(
		a.scheduleRoutesOf("/api/bots/{botId}/schedules"),
		a.scheduleRoutesOf("/api/rooms/{roomId}/schedules"),
		[]route.Route{
			route.Call("POST /api/schedules/preview", a.schedules.PreviewSchedule).
				Doc("Check a timing, and give its next five due times."),
			route.Call("GET /api/schedules/waiting", a.schedules.ListWaitingCommands).
				Doc("List the scheduled commands that wait, oldest first."),
		},
	)
}

func (a *api) scheduleRoutesOf(all string) []route.Route {
	one := all + "/{scheduleId=id}"
	return []route.Route{
		route.Call("GET "+all, a.schedules.ListSchedules).
			Doc("List the schedules."),
		route.Call("POST "+all, a.schedules.SetSchedule).
			Doc("Add a schedule, or with an id replace it.").
			Status(http.StatusCreated),
		route.Call("PUT "+one, a.schedules.SetSchedule).
			Doc("Replace a schedule."),
		route.Call("PATCH "+one, a.schedules.SwitchSchedule).
			Doc("Switch a schedule on or off."),
		route.Call("DELETE "+one, a.schedules.RemoveSchedule).
			Doc("Delete a schedule, and end its command if that is running.").
			Status(http.StatusNoContent),
		route.Call("POST "+one+"/run", a.schedules.RunSchedule).
			Doc("Run a schedule once, now. It stays as it is.").
			Status(http.StatusAccepted),
		route.Call("GET "+one+"/runs", a.schedules.ListScheduleRuns).
			Doc("List a schedule's runs, newest first.").
			Query("limit", "How many. Without it, all that are kept."),
		route.Call("POST "+one+"/runs/{runId}/cancel", a.schedules.CancelScheduleRun).
			Doc("Cancel a run that waits."),
	}
}
