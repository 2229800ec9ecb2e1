// Package channel sends the owner's notifications to other services, such as ntfy or Slack, by shoutrrr URL.
//
// Each channel has a feed of its own, with its own place in the change logs. So a slow one holds up nobody else.
package channel

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/notifyd/internal/feed"
	"bellteam/notifyd/internal/silence"
	pb "bellteam/proto/bellteam/v1"
)

const maxChannels = 20

// Service serves ChannelService.
type Service struct {
	Root     layout.Root
	Log      *changelog.Log
	Deliverd grpc.ClientConnInterface
	Roomd    grpc.ClientConnInterface
	Silence  silence.Service

	// mu guards the rest, and is held from reading the file to writing it. It is never held during a send.
	mu sync.Mutex
	// life is the context of the outlets.
	life    context.Context
	outlets map[string]*outlet
}

// Start gives each channel its outlet. Without a channel, nothing runs.
func (s *Service) Start(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.life, s.outlets = context.WithoutCancel(ctx), map[string]*outlet{}
	all, err := read(s.Root)
	if err != nil {
		slog.WarnContext(ctx, "start the channels", "error", err)
	}
	for _, c := range all {
		s.outletLocked(c)
	}
}

// Close ends all sending.
func (s *Service) Close() error {
	s.mu.Lock()
	outlets := s.outlets
	s.outlets = map[string]*outlet{}
	s.mu.Unlock()
	for _, o := range outlets {
		o.stop()
	}
	return nil
}

// outletLocked gives a channel's outlet, and starts it if need be.
func (s *Service) outletLocked(c *channel) *outlet {
	if s.outlets[c.ID] == nil {
		s.outlets[c.ID] = startOutlet(s.life, s, c)
	}
	return s.outlets[c.ID]
}

func (s *Service) ListChannels(context.Context, *pb.ListChannelsRequest) (*pb.ListChannelsResponse, error) {
	all, err := read(s.Root)
	listed := new(pb.ListChannelsResponse)
	for _, c := range all {
		listed.Channels = append(listed.Channels, c.view())
	}
	return listed, err
}

func (s *Service) CreateChannel(ctx context.Context, request *pb.CreateChannelRequest) (*pb.CreateChannelResponse, error) {
	added := &channel{
		ID:        rpc.DeriveID("channel", rpc.RequestID(ctx)),
		URL:       strings.TrimSpace(strings.TrimPrefix(request.GetUrl(), "\ufeff")),
		CreatedAt: time.Now(),
	}
	if err := checkURL(ctx, added.URL); err != nil {
		return nil, err
	}
	err := added.apply(&pb.UpdateChannelRequest{
		Name:     new(cmp.Or(text.OneLine(request.GetName()), schemeOf(added.URL))),
		WithText: new(request.GetWithText()),
		LinkBase: new(request.GetLinkBase()),
		Language: new(request.GetLanguage()),
	})
	if err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	all, err := read(s.Root)
	if err != nil {
		return nil, err
	}
	for _, c := range all {
		switch {
		case c.ID == added.ID:
			return &pb.CreateChannelResponse{Channel: c.view()}, nil
		case c.URL == added.URL:
			return nil, fault.Conflict("CHANNEL_EXISTS", "The channel %q has this URL already.", c.Name)
		}
	}
	if len(all) >= maxChannels {
		return nil, fault.Conflict("CHANNEL_LIMIT", "There are %d channels, which is the limit. Remove one first.", maxChannels)
	}
	if text.OneLine(request.GetName()) == "" {
		added.Name = freeName(all, added.Name)
	}
	if err := write(s.Root, append(all, added)); err != nil {
		return nil, s.Log.Explain(err)
	}
	s.outletLocked(added)
	return &pb.CreateChannelResponse{Channel: added.view()}, nil
}

// freeName numbers a default name that is taken, so that a notice says which channel it means.
func freeName(all []*channel, service string) string {
	name := service
	for n := 2; slices.ContainsFunc(all, func(c *channel) bool { return strings.EqualFold(c.Name, name) }); n++ {
		name = fmt.Sprintf("%s-%d", service, n)
	}
	return name
}

func (s *Service) UpdateChannel(_ context.Context, request *pb.UpdateChannelRequest) (*pb.UpdateChannelResponse, error) {
	changed, err := s.edit(request.GetChannelId(), func(c *channel) error { return c.apply(request) })
	if err != nil {
		return nil, err
	}
	return &pb.UpdateChannelResponse{Channel: changed.view()}, nil
}

func (s *Service) edit(id string, change func(*channel) error) (*channel, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all, c, err := find(s.Root, id)
	if err != nil {
		return nil, err
	}
	if err := change(c); err != nil {
		return nil, err
	}
	return c, s.Log.Explain(write(s.Root, all))
}

func (s *Service) DeleteChannel(ctx context.Context, request *pb.DeleteChannelRequest) (*pb.DeleteChannelResponse, error) {
	o, err := s.remove(request.GetChannelId())
	if err != nil {
		return nil, err
	}
	o.stop()
	// The channel has gone, whatever becomes of these. A notice that is left can be dismissed.
	if err := cmp.Or(feed.Forget(ctx, s.Log, o.topic()), o.tell(ctx, nil)); err != nil {
		slog.WarnContext(ctx, "clean up after a channel", "channel", o.id, "error", err)
	}
	return &pb.DeleteChannelResponse{}, nil
}

// remove gives the outlet for the caller to stop, since that waits for work that may need mu.
func (s *Service) remove(id string) (*outlet, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all, removed, err := find(s.Root, id)
	if err != nil {
		return nil, err
	}
	if err := write(s.Root, slices.DeleteFunc(all, func(c *channel) bool { return c == removed })); err != nil {
		return nil, s.Log.Explain(err)
	}
	defer delete(s.outlets, id)
	return s.outletLocked(removed), nil
}

func (s *Service) TestChannel(ctx context.Context, request *pb.TestChannelRequest) (*pb.TestChannelResponse, error) {
	o, c, err := s.outletOf(request.GetChannelId())
	if err != nil {
		return nil, err
	}
	failure := o.sender.send(ctx, o.compose(ctx, c, &pb.Alert{Kind: pb.AlertKind_ALERT_KIND_TEST, At: timestamppb.Now()}))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return &pb.TestChannelResponse{Channel: o.note(ctx, c, failure).view()}, nil
}

func (s *Service) outletOf(id string) (*outlet, *channel, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, c, err := find(s.Root, id)
	if err != nil {
		return nil, nil, err
	}
	return s.outletLocked(c), c, nil
}
