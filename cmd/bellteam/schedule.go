package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

type scheduleCommand struct {
	serverFlags

	List   scheduleListCommand       `cmd:"" default:"withargs" help:"List the schedules of a bot or a room."`
	Add    scheduleAddCommand        `cmd:"" aliases:"create" help:"Add a schedule, and print its id."`
	Edit   scheduleEditCommand       `cmd:"" help:"Change what is given, and keep the rest."`
	On     entryAction[chatArgument] `cmd:"" call:"PATCH /schedules/{}" body:"{\"enabled\":true}" help:"Switch a schedule on."`
	Off    entryAction[chatArgument] `cmd:"" call:"PATCH /schedules/{}" body:"{\"enabled\":false}" help:"Switch a schedule off."`
	Now    scheduleRunCommand        `cmd:"" name:"run" help:"Run a schedule once, now."`
	Runs   scheduleRunsCommand       `cmd:"" help:"List a schedule's latest runs."`
	Remove entryAction[chatArgument] `cmd:"" aliases:"delete" call:"DELETE /schedules/{}" help:"Delete a schedule."`
}

type scheduleListCommand struct{ chatArgument }

func (c *scheduleListCommand) Run(ctx context.Context, s *session) error {
	listed := new(pb.ListSchedulesResponse)
	if err := s.callOn(ctx, c, http.MethodGet, "/schedules", nil, listed); err != nil {
		return err
	}
	schedules := table{{"ID", "NAME", "DUE", "NEXT", "DOES"}}
	for _, schedule := range listed.GetSchedules() {
		next, does := when(schedule.GetNextRunAt()), schedule.GetPrompt()
		if !schedule.GetEnabled() {
			next = "off"
		}
		if schedule.Command != nil {
			does = "$ " + schedule.GetCommand()
		}
		schedules.add(schedule.GetId(), schedule.GetName(), timingText(schedule.GetTiming()), next, brief(does))
	}
	return s.print(&schedules)
}

func timingText(t *pb.Timing) string {
	switch t.GetKind() {
	case pb.ScheduleKind_SCHEDULE_KIND_CRON:
		return t.GetExpression() + " " + t.GetTimezone()
	case pb.ScheduleKind_SCHEDULE_KIND_INTERVAL_DAYS:
		return fmt.Sprintf("every %d days at %s %s", t.GetIntervalDays(), t.GetTime(), t.GetTimezone())
	case pb.ScheduleKind_SCHEDULE_KIND_INTERVAL_HOURS:
		return fmt.Sprintf("every %d hours from %02d:%02d to %02d:%02[3]d %[5]s",
			t.GetIntervalHours(), t.GetStartHour(), t.GetMinute(), t.GetEndHour(), t.GetTimezone())
	default:
		return "once, " + when(t.GetAt())
	}
}

// seconds is a duration such as 90s or 2h, as the API counts it.
type seconds int32

func (s *seconds) UnmarshalText(given []byte) error {
	duration, err := time.ParseDuration(string(given))
	if *s = seconds(duration / time.Second); err != nil || time.Duration(*s)*time.Second != duration {
		return fmt.Errorf("%q is not a time in seconds, minutes or hours, such as 90s, 10m or 48h", given)
	}
	return nil
}

const zonedTimeFormat = timeFormat + " MST"

type scheduleFlags struct {
	Cron     string   `xor:"due" placeholder:"'0 9 * * *'" help:"When it is due, as a cron expression."`
	At       string   `xor:"due" placeholder:"TIME" help:"Once, at a time such as '2030-01-31 09:00'."`
	In       *seconds `xor:"due" placeholder:"30m" help:"Once, after so long."`
	Timezone string   `placeholder:"ZONE" help:"An IANA name (default: this machine's, and for --cron that of your profile if it has one)."`
	Prompt   *prose   `xor:"does" placeholder:"TEXT" help:"What the bot or the room is told. - reads standard input."`
	Command  *prose   `xor:"does" placeholder:"TEXT" help:"A shell command to run in the bot's folder, in place of a prompt."`
	Timeout  *seconds `placeholder:"1h" help:"How long the command may take."`
	To       []string `sep:"none" placeholder:"BOT" help:"In a room: a member who is to answer. May be repeated."`
}

// apply puts the flags that were given into a schedule of a chat.
func (f scheduleFlags) apply(ctx context.Context, s *session, in chat, schedule *pb.Schedule) error {
	const once = pb.ScheduleKind_SCHEDULE_KIND_ONCE
	if err := in.checkTargets(f.To); err != nil {
		return err
	}
	switch {
	case f.Cron != "":
		owner := new(pb.GetOwnerResponse)
		if err := s.get(ctx, "/api/owner?avatar=omit", owner); err != nil {
			return err
		}
		zone := cmp.Or(schedule.GetTiming().GetTimezone(), owner.GetOwner().GetDetails().GetTimezone(), machineZone())
		schedule.Timing = &pb.Timing{Kind: pb.ScheduleKind_SCHEDULE_KIND_CRON, Expression: &f.Cron, Timezone: &zone}
	case f.In != nil || f.At != "":
		at, err := f.singleTime()
		if err != nil {
			return err
		}
		schedule.Timing = &pb.Timing{Kind: once, At: timestamppb.New(at)}
	case schedule.GetTiming() == nil:
		return errors.New("say when it is due, with --cron, --at or --in")
	}
	if f.Timezone != "" && schedule.GetTiming().GetKind() != once {
		schedule.Timing.Timezone = &f.Timezone
	}
	if f.Prompt != nil {
		schedule.Prompt, schedule.Command, schedule.TimeoutSeconds = (*string)(f.Prompt), nil, nil
	} else if f.Command != nil {
		schedule.Prompt, schedule.Command = nil, (*string)(f.Command)
	}
	schedule.TimeoutSeconds = cmp.Or((*int32)(f.Timeout), schedule.TimeoutSeconds)
	if len(f.To) > 0 {
		schedule.Targets = f.To
	}
	return nil
}

// singleTime refuses a time that has passed, since the server would run that schedule at once.
func (f scheduleFlags) singleTime() (at time.Time, err error) {
	now := time.Now()
	if f.In != nil {
		at = now.Add(time.Duration(*f.In) * time.Second)
	} else if at, err = parseTime(f.At, f.Timezone); err != nil {
		return at, err
	}
	if at.Before(now) {
		return at, fmt.Errorf("%s has passed: it is %s now", at.Format(zonedTimeFormat), now.In(at.Location()).Format(zonedTimeFormat))
	}
	return at, nil
}

func parseTime(typed, zoneName string) (time.Time, error) {
	zone, err := time.LoadLocation(cmp.Or(zoneName, "Local"))
	if err != nil {
		return time.Time{}, fmt.Errorf("%q is not a time zone such as Europe/Berlin", zoneName)
	}
	for _, format := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04", timeFormat, time.DateTime} {
		if at, err := time.ParseInLocation(format, typed, zone); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as '2030-01-31 09:00'", typed)
}

type scheduleAddCommand struct {
	chatArgument

	Name string `arg:"" optional:"" help:"What the schedule is called."`
	scheduleFlags
}

func (c *scheduleAddCommand) Run(ctx context.Context, s *session) error {
	schedule, saved := &pb.Schedule{Name: c.Name}, new(pb.SetScheduleResponse)
	in, err := c.find(ctx, s)
	if err != nil {
		return err
	}
	if err := c.apply(ctx, s, in, schedule); err != nil {
		return err
	}
	if err := s.call(ctx, http.MethodPost, in.path("schedules"), schedule, saved); err != nil {
		return err
	}
	if next := saved.GetSchedule().GetNextRunAt(); next != nil {
		remark("It is next due at %s (%s).", next.AsTime().Local().Format(zonedTimeFormat), timingText(saved.GetSchedule().GetTiming()))
	}
	return s.print(fmt.Sprintln(saved.GetSchedule().GetId()))
}

type scheduleEditCommand struct {
	entryArguments[chatArgument]

	Rename string `name:"name" placeholder:"TEXT" help:"A new name."`
	scheduleFlags
}

func (c *scheduleEditCommand) Run(ctx context.Context, s *session) error {
	if reflect.ValueOf(c.scheduleFlags).IsZero() && c.Rename == "" {
		return errNothingToChange
	}
	found, err := c.find(ctx, s, "/schedules")
	if err != nil {
		return err
	}
	schedule := new(pb.Schedule)
	if err := s.Decode(found.listed, schedule); err != nil {
		return err
	}
	// The rest is the server's to set.
	schedule.LastRunAt, schedule.NextRunAt, schedule.Running, schedule.Failures, schedule.Waiting = nil, nil, false, 0, nil
	withoutID := wire.Encoder{Omit: []string{"id"}}
	base := &pb.EditBase{Base: &pb.Json{Text: withoutID.Marshal(schedule)}}
	schedule.Name = cmp.Or(c.Rename, schedule.GetName())
	if err := c.apply(ctx, s, found.in, schedule); err != nil {
		return err
	}
	body := withoutID.Marshal(&pb.SetScheduleRequest{Schedule: schedule, EditBase: base})
	return s.change(ctx, http.MethodPut, found.path, json.RawMessage(body))
}

type scheduleRunCommand struct{ entryArguments[chatArgument] }

func (c *scheduleRunCommand) Run(ctx context.Context, s *session) error {
	started := new(pb.RunScheduleResponse)
	if err := c.call(ctx, s, http.MethodPost, "/schedules/{}/run", nil, started); err != nil {
		return err
	}
	if started.GetSkipped() {
		remark("Nothing was started, since a run is under way.")
	}
	return s.print("")
}

type scheduleRunsCommand struct{ entryArguments[chatArgument] }

func (c *scheduleRunsCommand) Run(ctx context.Context, s *session) error {
	listed := new(pb.ListScheduleRunsResponse)
	if err := c.call(ctx, s, http.MethodGet, "/schedules/{}/runs?limit=50", nil, listed); err != nil {
		return err
	}
	runs := table{{"DUE", "STATUS", "NOTE"}}
	for _, run := range listed.GetRuns() {
		runs.add(when(run.GetDueAt()), wire.Name(run.GetStatus()), brief(cmp.Or(run.GetReasonMessage(), run.GetOutput())))
	}
	return s.print(&runs)
}
