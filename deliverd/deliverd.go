// Package deliverd is the daemon that keeps the bots, the owner and their conversations, and takes
// each message to its bot's CLI.
package deliverd

import (
	"context"
	"time"

	"bellteam/deliverd/internal/agent"
	"bellteam/deliverd/internal/aiterm"
	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/control"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/direct"
	"bellteam/deliverd/internal/heldchange"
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
	"bellteam/internal/botenv"
	"bellteam/internal/changelog"
	"bellteam/internal/daemon"
	"bellteam/internal/jev"
	"bellteam/internal/layout"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// Config is what deliverd needs to run.
type Config struct {
	Root layout.Root
	// Home is the CLIs' HOME.
	Home string
	// Driver is auto, direct or aiterm.
	Driver string
	// Permissions is ask or auto: what a new bot gets unless the owner chooses.
	Permissions string
	// IdleClose is how long a CLI may have nothing to do before it is closed. Zero keeps it.
	IdleClose time.Duration
	// StuckAfter is how long a turn may be silent before the owner is told. Zero never tells.
	StuckAfter time.Duration
	// MCPAddress is the host and port on which mcpd listens.
	MCPAddress string
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Deliverd, config.Root, config.setUp)
}

func (c Config) setUp(ctx context.Context, p *daemon.Process) error {
	log, err := p.OpenStore(ctx, schema.Migrations)
	if err != nil {
		return err
	}
	supervisor, err := p.Dial(daemon.Supervisor)
	if err != nil {
		return err
	}
	owners, err := owner.New(c.Root, log)
	if err != nil {
		return err
	}
	directDriver, err := direct.New(c.Root)
	if err != nil {
		return err
	}
	bots := &bot.Store{Root: c.Root, Log: log, DefaultPermissions: wire.Parse[pb.Permissions](c.Permissions)}
	dispatcher := &delivery.Dispatcher{Log: log, Bots: bots, Owner: owners, IdleClose: c.IdleClose, StuckAfter: c.StuckAfter}
	cards := card.Service{Log: log, Bots: bots, Courier: dispatcher}
	heldChanges := heldchange.Service{Cards: cards, Settings: pb.NewSettingServiceClient(supervisor)}
	launching, err := c.newLauncher(ctx, log, directDriver)
	if err != nil {
		return err
	}
	launching.Review = cards.ReviewScript
	launching.Agents = &agent.Store{Root: c.Root, Log: log}
	offers := &inventory.Service{Agents: launching.Agents, Launcher: launching}
	bots.Vet = offers.Vet
	controls := control.Service{Log: log, Bots: bots, Owner: owners, Dispatcher: dispatcher}
	dispatcher.Launcher, dispatcher.Gate = launching, controls
	reports := report.New(report.Checker{Log: log, Settings: pb.NewSettingServiceClient(supervisor), Jev: jev.FromEnvironment(), Wake: dispatcher.Wake})
	dispatcher.Observers = append(dispatcher.Observers, controls.TurnEnded, reports.TurnEnded)
	everyone, err := bots.List(ctx)
	if err != nil {
		return err
	}
	messages := message.Service{Place: launching.Place, Log: log, Bots: bots, Owner: owners, Dispatcher: dispatcher}
	logins := &login.Service{Place: launching.Place, Log: log, Bots: bots, AuthenticatorFor: launching.AuthenticatorFor, Outdate: dispatcher.Outdate}
	memories := memory.New(c.Root, log, bots)
	p.Defer(memories.Close)

	pb.RegisterBotServiceServer(p.GRPC, roster.Service{Place: launching.Place, Log: log, Bots: bots, Cards: cards, Dispatcher: dispatcher})
	pb.RegisterCatalogServiceServer(p.GRPC, offers)
	pb.RegisterOwnerServiceServer(p.GRPC, roster.GuardedOwner{Service: owners, Cards: cards})
	pb.RegisterMessageServiceServer(p.GRPC, messages)
	pb.RegisterDeliveryServiceServer(p.GRPC, messages)
	pb.RegisterCardServiceServer(p.GRPC, cards)
	pb.RegisterQuestionServiceServer(p.GRPC, question.Service{Cards: cards})
	pb.RegisterSecretServiceServer(p.GRPC, secret.Service{Root: c.Root, Cards: cards, Dispatcher: dispatcher})
	pb.RegisterHeldChangeServiceServer(p.GRPC, heldChanges)
	pb.RegisterControlServiceServer(p.GRPC, controls)
	pb.RegisterLoginServiceServer(p.GRPC, logins)
	pb.RegisterSetupServiceServer(p.GRPC, &setup.Service{Log: log, Bots: bots, Dispatcher: dispatcher, Logins: logins})
	pb.RegisterMemoryServiceServer(p.GRPC, memories)
	pb.RegisterKnowledgeServiceServer(p.GRPC, memories)
	pb.RegisterNoticeServiceServer(p.GRPC, notice.Service{Log: log})
	pb.RegisterWorkServiceServer(p.GRPC, delivery.WorkService{Dispatcher: dispatcher})
	pb.RegisterDoctorServiceServer(p.GRPC, doctorService{config: c})
	p.Go(launching.StartHome())
	p.Go(dispatcher.Run)
	p.Go(reports.Run)
	p.Go(launching.FollowCallBridge(ctx, supervisor, func(ctx context.Context) error { return dispatcher.Outdate(ctx, "") }))
	p.Go(launching.StartSetups(ctx, log, everyone, dispatcher.Wake))
	p.Go(nightly.Restarter{Zone: owners.Location, RestartWorn: dispatcher.RestartWorn}.Run)
	p.Go(heldChanges.Run)
	p.Go(bots.EmptyTrash)
	p.Go(logins.Run)
	p.Go(memories.Run)
	return nil
}

func (c Config) place() botenv.Place { return botenv.Place{Root: c.Root, Home: c.Home} }

func (c Config) newLauncher(ctx context.Context, log *changelog.Log, directDriver *direct.Driver) (*launcher.Launcher, error) {
	l := &launcher.Launcher{Place: c.place(), MCPURL: "http://" + c.MCPAddress + "/mcp", Log: log, Direct: directDriver}
	if err := l.MakeFolders(); err != nil {
		return nil, err
	}
	l.Aiterm = &aiterm.Driver{Dir: c.Root.Path("state", "aiterm"), Env: l.Shared(), ToolsAt: l.MCPURL}
	l.Choice = launcher.Choose(ctx, c.Driver, l.Aiterm)
	return l, nil
}
