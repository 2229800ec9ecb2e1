// Package deliverd is the daemon that keeps the bots, the owner and their conversations, and takes
// each message to its bot's CLI.
package deliverd

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc"

	"bellteam/deliverd/internal/agent"
	"bellteam/deliverd/internal/aiterm"
	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/control"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/direct"
	"bellteam/deliverd/internal/extraseat"
	"bellteam/deliverd/internal/git"
	"bellteam/deliverd/internal/heldchange"
	"bellteam/deliverd/internal/history"
	"bellteam/deliverd/internal/inventory"
	"bellteam/deliverd/internal/launcher"
	"bellteam/deliverd/internal/login"
	"bellteam/deliverd/internal/memory"
	"bellteam/deliverd/internal/message"
	"bellteam/deliverd/internal/nightly"
	"bellteam/deliverd/internal/notice"
	"bellteam/deliverd/internal/owner"
	"bellteam/deliverd/internal/question"
	"bellteam/deliverd/internal/report"
	"bellteam/deliverd/internal/roster"
	"bellteam/deliverd/internal/schema"
	"bellteam/deliverd/internal/secret"
	"bellteam/deliverd/internal/setup"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/daemon"
	"bellteam/internal/jev"
	"bellteam/internal/rpc"
	"bellteam/internal/runner/botenv"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/timeline/search"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// Config is what deliverd needs to run.
type Config struct {
	Root layout.Root
	// Home is the CLIs' HOME.
	Home string
	// Driver is direct, aiterm or auto.
	Driver string
	// Permissions is ask or auto: what a new bot gets unless the owner chooses.
	Permissions string
	// IdleClose is how long a CLI may have nothing to do before it is closed. Zero keeps it.
	IdleClose time.Duration
	// StuckAfter is how long a turn may be silent before the owner is told. Zero never tells.
	StuckAfter time.Duration
	// ExtraSeatIdle is how long an extra seat may have nothing to do before it stops. Zero keeps it.
	ExtraSeatIdle time.Duration
	// MCPAddress is the host and port on which mcpd listens.
	MCPAddress string
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Deliverd, config.Root, config.setUp)
}

// core is what takes a message to a bot. deliverd's other services are built on it.
type core struct {
	log        *changelog.Log
	supervisor grpc.ClientConnInterface
	owners     *owner.Service
	bots       *bot.Store
	cards      card.Service
	launcher   *launcher.Launcher
	dispatcher *delivery.Dispatcher
}

func (c Config) setUp(ctx context.Context, p *daemon.Process) (err error) {
	var d core
	if d.log, err = p.OpenStore(ctx, schema.Migrations); err != nil {
		return err
	}
	d.supervisor = p.Dial(daemon.Supervisor)
	if d.owners, err = owner.New(c.Root, d.log); err != nil {
		return err
	}
	if d.launcher, err = c.newLauncher(ctx, d.log); err != nil {
		return err
	}
	d.bots = &bot.Store{Root: c.Root, Log: d.log, DefaultPermissions: wire.Parse[pb.Permissions](c.Permissions)}
	d.dispatcher = &delivery.Dispatcher{Log: d.log, Bots: d.bots, Owner: d.owners, Launcher: d.launcher, IdleClose: c.IdleClose, StuckAfter: c.StuckAfter, ExtraIdle: c.ExtraSeatIdle}
	d.cards = card.Service{Log: d.log, Bots: d.bots, Courier: d.dispatcher, Waiting: new(sync.Map)}
	d.launcher.Review = d.cards.ReviewScript

	d.serveConversations(p)
	d.serveCards(p)
	d.serveHarnesses(p)
	d.serveMemory(p)
	d.serveHistory(p)
	d.watchOverWork(p)
	pb.RegisterDoctorServiceServer(p.GRPC, doctorService{config: c})
	return d.runSeats(ctx, p)
}

func (d core) serveConversations(p *daemon.Process) {
	messages := message.Service{Place: d.launcher.Place, Log: d.log, Bots: d.bots, Owner: d.owners, Dispatcher: d.dispatcher}
	pb.RegisterMessageServiceServer(p.GRPC, messages)
	pb.RegisterDeliveryServiceServer(p.GRPC, messages)
	pb.RegisterBotServiceServer(p.GRPC, d.roster())
	pb.RegisterOwnerServiceServer(p.GRPC, roster.GuardedOwner{Service: d.owners, Cards: d.cards})
	pb.RegisterExtraSeatServiceServer(p.GRPC, extraseat.Service{Log: d.log, Bots: d.bots, Dispatcher: d.dispatcher})
	search.Serve(p, d.bots.Root, timeline.History(d.log))
	p.Go(d.bots.EmptyTrash)
}

func (d core) roster() roster.Service {
	return roster.Service{Place: d.launcher.Place, Log: d.log, Bots: d.bots, Cards: d.cards, Dispatcher: d.dispatcher}
}

func (d core) serveHistory(p *daemon.Process) {
	histories := &history.Service{Git: git.Program{Root: d.bots.Root}, Log: d.log, Bots: d.bots, Owner: d.owners, Roster: d.roster()}
	pb.RegisterHistoryServiceServer(p.GRPC, histories)
	p.Go(histories.Run)
}

func (d core) serveCards(p *daemon.Process) {
	heldChanges := heldchange.Service{Cards: d.cards, Settings: pb.NewSettingServiceClient(d.supervisor)}
	pb.RegisterCardServiceServer(p.GRPC, d.cards)
	pb.RegisterQuestionServiceServer(p.GRPC, question.Service{Cards: d.cards})
	pb.RegisterSecretServiceServer(p.GRPC, secret.Service{Root: d.bots.Root, Cards: d.cards, Dispatcher: d.dispatcher})
	pb.RegisterHeldChangeServiceServer(p.GRPC, heldChanges)
	pb.RegisterNoticeServiceServer(p.GRPC, notice.Service{Log: d.log})
	p.Go(heldChanges.Run)
}

func (d core) serveHarnesses(p *daemon.Process) {
	offers := &inventory.Service{Agents: d.launcher.Agents, Launcher: d.launcher}
	d.bots.Vet = offers.Vet
	logins := &login.Service{Place: d.launcher.Place, Log: d.log, Bots: d.bots, AuthenticatorFor: d.launcher.AuthenticatorFor, Outdate: d.dispatcher.Outdate}
	pb.RegisterCatalogServiceServer(p.GRPC, offers)
	pb.RegisterLoginServiceServer(p.GRPC, logins)
	pb.RegisterSetupServiceServer(p.GRPC, &setup.Service{Log: d.log, Bots: d.bots, Dispatcher: d.dispatcher, Logins: logins})
	p.Go(logins.Run)
}

func (d core) serveMemory(p *daemon.Process) {
	memories := memory.New(d.bots.Root, d.log, d.bots)
	pb.RegisterMemoryServiceServer(p.GRPC, memories)
	pb.RegisterKnowledgeServiceServer(p.GRPC, memories)
	p.Go(memories.Run)
	p.Defer(memories.Close)
}

func (d core) watchOverWork(p *daemon.Process) {
	controls := control.Service{Log: d.log, Bots: d.bots, Owner: d.owners, Dispatcher: d.dispatcher}
	reports := report.New(report.Checker{Log: d.log, Settings: pb.NewSettingServiceClient(rpc.AsDaemon(d.supervisor)), Jev: jev.FromEnvironment(), Wake: d.dispatcher.Wake})
	d.dispatcher.Gate = controls
	d.dispatcher.Observers = append(d.dispatcher.Observers, controls.TurnEnded, reports.TurnEnded)
	pb.RegisterControlServiceServer(p.GRPC, controls)
	pb.RegisterWorkServiceServer(p.GRPC, delivery.WorkService{Dispatcher: d.dispatcher})
	p.Go(reports.Run)
	p.Go(nightly.Restarter{Zone: d.owners.Location, RestartWorn: d.dispatcher.RestartWorn}.Run)
}

func (d core) runSeats(ctx context.Context, p *daemon.Process) error {
	everyone, err := d.bots.List(ctx)
	if err != nil {
		return err
	}
	outdateAll := func(ctx context.Context) error { return d.dispatcher.Outdate(ctx, "") }
	p.Go(d.launcher.StartHome())
	p.Go(d.launcher.FollowInstructions(d.owners))
	p.Go(d.dispatcher.Run)
	p.Go(d.launcher.FollowCallBridge(ctx, rpc.AsDaemon(d.supervisor), outdateAll))
	p.Go(d.launcher.StartSetups(ctx, d.log, everyone, d.dispatcher.Wake))
	return nil
}

func (c Config) place() botenv.Place { return botenv.Place{Root: c.Root, Home: c.Home} }

func (c Config) newLauncher(ctx context.Context, log *changelog.Log) (*launcher.Launcher, error) {
	directDriver, err := direct.New(c.Root)
	if err != nil {
		return nil, err
	}
	l := &launcher.Launcher{Place: c.place(), MCPURL: "http://" + c.MCPAddress + "/mcp", Log: log, Direct: directDriver}
	if err := l.MakeFolders(); err != nil {
		return nil, err
	}
	l.Agents = &agent.Store{Root: c.Root, Log: log}
	l.Aiterm = &aiterm.Driver{Dir: c.Root.Path("state", "aiterm"), Env: l.Shared(), ToolsAt: l.MCPURL}
	l.Choice = launcher.Choose(ctx, c.Driver, l.Aiterm)
	return l, nil
}
