// Package schedulerd is the daemon that wakes bots and rooms: by their schedules, and by the events of their webhooks.
package schedulerd

import (
	"context"
	"io/fs"

	"github.com/jonboulle/clockwork"

	"bellteam/internal/daemon"
	"bellteam/internal/runner"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/action"
	"bellteam/schedulerd/internal/command"
	"bellteam/schedulerd/internal/hook"
	"bellteam/schedulerd/internal/planner"
	"bellteam/schedulerd/internal/schema"
	"bellteam/schedulerd/internal/service"
)

// Migrations is the schema of schedulerd's database, for checking one without running schedulerd.
var Migrations fs.FS = schema.Migrations

type Config struct {
	Root layout.Root
	// Home is the HOME of the bots' commands.
	Home string
	// GuestURL is where others reach the public door.
	GuestURL string
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Schedulerd, config.Root, config.setUp)
}

// RunMinder is the process that holds one scheduled command.
func RunMinder(ctx context.Context) error { return command.Mind(ctx) }

func (c Config) setUp(ctx context.Context, p *daemon.Process) (err error) {
	log, err := p.OpenStore(ctx, schema.Migrations)
	if err != nil {
		return err
	}
	world := action.World{Runner: runner.Runner{Root: c.Root, Home: c.Home}}
	world.Deliverd = p.Dial(daemon.Deliverd)
	world.Runner.Review = runner.ReviewAt(world.Deliverd)
	world.Runner.Reach = runner.ReachAt(world.Deliverd)
	world.Roomd = p.Dial(daemon.Roomd)
	if world.Commands, err = command.NewMinders(c.Root); err != nil {
		return err
	}
	plans, err := planner.New(ctx, c.Root, log, world, clockwork.NewRealClock())
	if err != nil {
		return err
	}
	schedules := service.Service{Planner: plans, World: world}

	pb.RegisterScheduleServiceServer(p.GRPC, schedules)
	hooks := hook.New(c.Root, log, world, clockwork.NewRealClock(), c.GuestURL)
	pb.RegisterHookServiceServer(p.GRPC, hooks)
	p.Go(hooks.Run)
	p.Go(plans.Run)
	p.Go(schedules.FollowRooms)
	return nil
}
