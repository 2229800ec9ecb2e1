package guest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/pulse"
	"bellteam/roomd/internal/request"
	"bellteam/roomd/internal/surface"
)

const (
	syncPage = 50
	listPage = 200
	// maxWait is within the shortest timeout that clients have for a tool.
	maxWait = 25 * time.Second
)

// A reading is a room as it stood at one moment, before it is cut down to what one guest may see.
// Everyone who is woken at the same cursor shares one, and must not change it.
type reading struct {
	venue
	event.Page
	wrapped       []*pb.Untrusted
	outstanding   []*request.Request
	surfaceCursor int64
}

func (s *Service) read(ctx context.Context, roomID string, after int64, limit int) (r *reading, err error) {
	r = new(reading)
	if r.venue, err = s.guestsVenue(ctx, s.Log, roomID); err != nil {
		return nil, err
	}
	if r.Page, err = s.view(r.venue).After(ctx, after, limit); err != nil {
		return nil, err
	}
	for _, e := range r.Events {
		r.wrapped = append(r.wrapped, untrusted.Wrap(e.GetFrom().GetMemberId(), e.GetFrom().GetLabel(), e))
	}
	if r.surfaceCursor, err = surface.Cursor(ctx, s.Log, roomID, surface.Sight{}); err != nil {
		return nil, err
	}
	r.outstanding, err = request.Outstanding(ctx, s.Log, roomID)
	return r, err
}

// A poll is one caller's reading of a room, with any waiting.
type poll struct {
	*visit
	// only is the one seat that reads, and that is not shown its own events. Empty, all do.
	only   string
	cursor int64
	limit  int
	until  time.Time

	events []*pb.Untrusted
	last   *reading
}

// await reads until there is something to tell or the time is up.
func (s *Service) await(ctx context.Context, p *poll) (*poll, error) {
	timeout := time.NewTimer(time.Until(p.until))
	defer timeout.Stop()
	coming := s.pulses.Coming(p.RoomID)
	var woken *pulse.Pulse
	for {
		if err := s.advance(ctx, p, woken); err != nil || len(p.events) > 0 || p.isCutOff() {
			return p, err
		}
		if p.last.More {
			continue
		} else if p.IsClosed() {
			return p, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timeout.C:
			return p, nil
		case <-coming.Done():
			woken, coming = coming, coming.Next()
		}
	}
}

// advance takes one page. The seats are read after it, so an eviction is never older than an event.
func (s *Service) advance(ctx context.Context, p *poll, woken *pulse.Pulse) (err error) {
	p.cursor = max(p.cursor, slices.MinFunc(p.seats, func(a, b *member.Member) int { return int(a.ReadsAfter - b.ReadsAfter) }).ReadsAfter)
	read := func() (*reading, error) { return s.read(context.WithoutCancel(ctx), p.RoomID, p.cursor, p.limit) }
	if woken == nil {
		p.last, err = read()
	} else {
		p.last, err = pulse.Share(woken, [2]int64{p.cursor, int64(p.limit)}, read)
	}
	if err != nil {
		return err
	}
	if p.seats, err = member.OfLiveAccount(ctx, s.Log, p.caller.GetId(), p.RoomID, p.only); err != nil {
		return err
	} else if len(p.seats) == 0 {
		_, err := account.Caller(ctx, s.Log) // Either the key is revoked, or the seat has gone with a team.
		return cmp.Or[error](err, errNoSession)
	}
	for i, e := range p.last.Events {
		if p.reads(e) && e.GetFrom().GetMemberId() != p.only {
			p.events = append(p.events, p.last.wrapped[i])
		}
	}
	if p.venue, p.cursor = p.last.venue, p.last.Cursor; p.isCutOff() {
		p.cursor = min(p.cursor, p.horizon())
	}
	return nil
}

// horizon is the last cursor that a caller who is cut off reads.
func (v *visit) horizon() int64 {
	return slices.MaxFunc(v.seats, func(a, b *member.Member) int { return int(a.ReadsUntil - b.ReadsUntil) }).ReadsUntil
}

func (p *poll) hasMore() bool {
	if p.isCutOff() {
		return p.cursor < p.horizon()
	}
	return p.last.More
}

func (s *Service) poll(ctx context.Context, p *poll) (*poll, error) {
	return rpc.Interruptible(ctx, s.Server, func(ctx context.Context) (*poll, error) { return s.await(ctx, p) })
}

// Sync gives one seat what the others have done since a cursor.
func (s *Service) Sync(ctx context.Context, request *gp.SyncRequest) (*gp.SyncResponse, error) {
	if request.GetSinceCursor() < 0 || request.GetWaitSeconds() < 0 || request.GetWaitSeconds() > maxWait.Seconds() {
		return nil, fault.Invalid("SYNC_INVALID", "since_cursor must be 0 or more, and wait_seconds from 0 to %.0f.", maxWait.Seconds())
	}
	v, err := s.enter(ctx, s.Log, roomOf(request))
	if err != nil {
		return nil, err
	}
	seat, err := v.seat(request.GetMemberId())
	if err != nil {
		return nil, err
	}
	seat.Touch(ctx, s.Log)
	v.seats = []*member.Member{seat}
	until := request.GetReceivedAt().AsTime().Add(time.Duration(request.GetWaitSeconds() * float64(time.Second)))
	p, err := s.poll(ctx, &poll{visit: v, only: seat.ID, cursor: request.GetSinceCursor(), limit: syncPage, until: until})
	if err != nil {
		return nil, err
	}
	seat = p.seats[0]
	response := &gp.SyncResponse{
		Events: p.events, Cursor: p.cursor, SessionStatus: p.Status(), More: p.hasMore(),
		Removed: seat.State == member.Evicted, Left: seat.State == member.Left || seat.State == member.TimedOut,
	}
	for _, r := range p.last.outstanding {
		if !seat.IsCutOff() && seat.Reads(r.Cursor) {
			response.Outstanding = append(response.Outstanding, &gp.Outstanding{
				Cursor: r.Cursor, FromMemberId: r.From.GetMemberId(), FromLabel: r.From.GetLabel(), Mine: r.From.GetMemberId() == seat.ID,
				AgeSeconds: int64(time.Since(r.At).Seconds()), ExpiresAt: timestamppb.New(r.ExpiresAt),
			})
		}
	}
	return response, s.addSurface(ctx, response, p, request.GetSurface())
}

// ListEvents reads a room for all of the caller's seats.
func (s *Service) ListEvents(ctx context.Context, request *gp.ListEventsRequest) (*gp.ListEventsResponse, error) {
	v, err := s.enter(ctx, s.Log, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	end, err := event.End(ctx, s.Log, v.RoomID)
	if err != nil {
		return nil, err
	}
	if v.isCutOff() {
		end = v.horizon()
	}
	after := max(0, request.GetAfter())
	if request.After == nil {
		after = max(0, end-listPage)
	}
	if request.GetWaitUntil() != nil {
		for _, seat := range v.seats {
			seat.Touch(ctx, s.Log)
		}
	}
	p, err := s.poll(ctx, &poll{visit: v, cursor: after, limit: listPage, until: request.GetWaitUntil().AsTime()})
	if err != nil {
		return nil, err
	}
	response := &gp.ListEventsResponse{Events: p.events, Cursor: p.cursor, Closed: p.IsClosed(), Removed: p.isCutOff()}
	if p.hasMore() {
		response.Behind = max(1, end-p.cursor)
	}
	return response, nil
}
