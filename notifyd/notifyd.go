// Package notifyd is the daemon that sends notifications, talks to Telegram, has speech transcribed, and keeps what
// else the Apple app needs of a server: its diagnostics and its purchase.
package notifyd

import (
	"context"
	"io/fs"

	"bellteam/internal/credential"
	"bellteam/internal/daemon"
	"bellteam/internal/rpc"
	"bellteam/internal/settings"
	"bellteam/internal/store/layout"
	"bellteam/notifyd/internal/apns"
	"bellteam/notifyd/internal/browser"
	"bellteam/notifyd/internal/channel"
	"bellteam/notifyd/internal/device"
	"bellteam/notifyd/internal/diagnostic"
	"bellteam/notifyd/internal/feed"
	"bellteam/notifyd/internal/outside"
	"bellteam/notifyd/internal/schema"
	"bellteam/notifyd/internal/silence"
	"bellteam/notifyd/internal/subscription"
	"bellteam/notifyd/internal/telegram"
	"bellteam/notifyd/internal/voice"
	pb "bellteam/proto/bellteam/v1"
)

// Migrations is the schema of notifyd's database, for checking one without running notifyd.
var Migrations fs.FS = schema.Migrations

// Product is what the Apple app is sold as, if it is.
type Product = subscription.Product

// Config is what notifyd needs to run.
type Config struct {
	Root    layout.Root
	Product Product
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Notifyd, config.Root, config.setUp)
}

func (c Config) setUp(ctx context.Context, p *daemon.Process) error {
	log, err := p.OpenStore(ctx, schema.Migrations)
	if err != nil {
		return err
	}
	deliverd := p.Dial(daemon.Deliverd)
	roomd := p.Dial(daemon.Roomd)
	bots, rooms := pb.NewBotServiceClient(deliverd), pb.NewRoomServiceClient(roomd)
	client := outside.NewClient(outside.NewTransport())
	diagnostics := diagnostic.Service{Log: log}
	apple := &apns.Service{Root: c.Root, Settings: settings.In(c.Root), Client: client}
	browsers := &browser.Sender{Log: log, Client: browser.NewClient()}
	notices := pb.NewNoticeServiceClient(rpc.AsDaemon(deliverd))
	devices := device.Service{
		Log:         log,
		Apple:       apple,
		Browsers:    browsers,
		Diagnostics: diagnostics,
		Notices:     notices,
		Credentials: credential.In(c.Root),
	}
	quiet := silence.Service{Log: log, Bots: bots, Rooms: rooms, Owner: pb.NewOwnerServiceClient(deliverd)}
	news := &feed.Feed{Outlet: devices, Log: log, Silence: quiet, Deliverd: deliverd, Roomd: roomd}

	pb.RegisterApnsServiceServer(p.GRPC, apple)
	pb.RegisterDeviceServiceServer(p.GRPC, devices)
	pb.RegisterSilenceServiceServer(p.GRPC, quiet)
	pb.RegisterDiagnosticServiceServer(p.GRPC, diagnostics)
	pb.RegisterSubscriptionServiceServer(p.GRPC, &subscription.Service{Product: c.Product, Log: log, Client: client, Deliverd: deliverd})
	p.Go(news.Run)

	channels := &channel.Service{Root: c.Root, Log: log, Deliverd: deliverd, Roomd: roomd, Silence: quiet}
	pb.RegisterChannelServiceServer(p.GRPC, channels)
	channels.Start(ctx)
	p.Defer(channels.Close)

	speech := voice.Service{Settings: settings.In(c.Root), Transport: client.Transport}
	pb.RegisterVoiceServiceServer(p.GRPC, speech)

	messenger := &telegram.Service{Root: c.Root, Log: log, Deliverd: deliverd, Roomd: roomd, Silence: quiet, Voice: speech}
	pb.RegisterTelegramServiceServer(p.GRPC, messenger)
	messenger.Start(ctx)
	p.Defer(messenger.Close)
	return nil
}
