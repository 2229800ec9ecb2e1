// Package gateway is the daemon that serves the HTTP API, the event streams and the web app.
package gateway

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"

	"google.golang.org/grpc"

	"bellteam/gateway/internal/access"
	"bellteam/gateway/internal/admin"
	"bellteam/gateway/internal/events"
	"bellteam/gateway/internal/owner"
	"bellteam/gateway/internal/public"
	"bellteam/gateway/internal/spool"
	"bellteam/gateway/internal/webapp"
	"bellteam/internal/daemon"
	"bellteam/internal/network/handover"
	"bellteam/internal/rpc"
	"bellteam/internal/settings"
	"bellteam/internal/store/layout"
	"bellteam/web"
)

// Config is what gateway needs to run.
type Config struct {
	Root layout.Root
	// AllowHosts are names that count as local, besides those that always do.
	AllowHosts []string
	// OwnerFrom is where the owner may come from with no login. Empty means the private networks.
	OwnerFrom []netip.Prefix
	// TrustProxy declares that a proxy in front signs people in.
	TrustProxy bool
	// GuestURL is where others reach the public door.
	GuestURL string
	// AdminListen is where the diagnostics' admin API is served while it is on.
	AdminListen string
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Gateway, config.Root, config.setUp)
}

func (c Config) setUp(ctx context.Context, p *daemon.Process) error {
	listener, err := daemon.InheritedListener(daemon.FileOwnerHTTP)
	if err != nil {
		return err
	}
	deliverd := p.Dial(daemon.Deliverd)
	roomd := p.Dial(daemon.Roomd)
	schedulerd := p.Dial(daemon.Schedulerd)
	notifyd := p.Dial(daemon.Notifyd)
	supervisor := p.Dial(daemon.Supervisor)
	if err := spool.Clear(c.Root.Spool()); err != nil {
		slog.Warn("clear the upload spool", "error", err)
	}

	// The streams go to the next gateway as soon as ctx ends, while this one finishes its requests.
	logs := events.Logs{daemon.Deliverd: deliverd, daemon.Roomd: roomd, daemon.Schedulerd: schedulerd}
	hub, err := events.Start(ctx, c.Root.Socket(handover.SocketName), logs)
	if err != nil {
		return err
	}
	p.Go(func(context.Context) error { return hub.HandOver() })
	adminAPI := &admin.Listener{
		Listen:   c.AdminListen,
		Settings: settings.In(c.Root),
		Deliverd: rpc.AsDaemon(deliverd),
		Notifyd:  rpc.AsDaemon(notifyd),
	}
	go adminAPI.Run(ctx) // It frees its port as soon as ctx ends, for the next gateway.
	p.Go(func(ctx context.Context) error {
		settings.In(c.Root).Follow(ctx, deliverd, func(featureID string) {
			if featureID == settings.Cloudflare {
				hub.EndTokenStreams()
			}
			adminAPI.SettingChanged(ctx, featureID)
		})
		return nil
	})
	tokens := &access.Tokens{Settings: settings.In(c.Root), Client: http.DefaultClient}

	p.Serve(listener, owner.New(owner.Config{
		Root:       c.Root,
		Access:     access.Policy{OwnerFrom: c.OwnerFrom, AllowHosts: c.AllowHosts, TrustProxy: c.TrustProxy, Tokens: tokens},
		Deliverd:   deliverd,
		Roomd:      roomd,
		Schedulerd: schedulerd,
		Notifyd:    notifyd,
		Supervisor: supervisor,
		Stopping:   ctx,
		Admin:      adminAPI,
		Events:     hub.Open,
		WebApp:     webapp.New(web.Files),
	}))
	return c.servePublicDoor(ctx, p, roomd)
}

func (c Config) servePublicDoor(ctx context.Context, p *daemon.Process, roomd grpc.ClientConnInterface) error {
	listener, err := daemon.InheritedListener(daemon.FileGuestHTTP)
	if err != nil {
		return err
	}
	mcpd := p.Dial(daemon.Mcpd)
	p.Serve(listener, public.New(public.Config{Root: c.Root, Roomd: roomd, Mcpd: mcpd, URL: c.GuestURL, Stopping: ctx}))
	return nil
}
