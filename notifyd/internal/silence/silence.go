// Package silence keeps when, and of what, the owner wants no push.
package silence

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"bellteam/internal/content/merge"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/notifyd/internal/push"
	"bellteam/notifyd/internal/schema"
	pb "bellteam/proto/bellteam/v1"
)

const (
	storedHours = schema.Single("quiet-hours")
	clock       = "15:04"
)

// Service serves SilenceService.
type Service struct {
	Log   *changelog.Log
	Bots  pb.BotServiceClient
	Rooms pb.RoomServiceClient
	Owner pb.OwnerServiceClient
}

func (s Service) GetSilence(ctx context.Context, _ *pb.GetSilenceRequest) (*pb.GetSilenceResponse, error) {
	muted, err := sqlite.All(ctx, s.Log, sqlite.Column[string], `SELECT conversation FROM mutes ORDER BY 1`)
	if err != nil {
		return nil, err
	}
	silence := &pb.GetSilenceResponse{QuietHours: new(pb.QuietHours), Muted: muted}
	return silence, storedHours.Read(ctx, s.Log, silence.GetQuietHours())
}

func (s Service) SetQuietHours(ctx context.Context, request *pb.SetQuietHoursRequest) (*pb.SetQuietHoursResponse, error) {
	hours := new(pb.QuietHours)
	current := &pb.SetQuietHoursRequest{QuietHours: new(pb.QuietHours)}
	if err := storedHours.Read(ctx, s.Log, current.GetQuietHours()); err != nil {
		return nil, err
	}
	if err := merge.Rebase(request, current, request.GetEditBase(), nil); err != nil {
		return nil, err
	}
	if given := request.GetQuietHours(); given.GetFrom()+given.GetUntil() != "" {
		from, notFrom := time.Parse(clock, strings.TrimSpace(given.GetFrom()))
		until, notUntil := time.Parse(clock, strings.TrimSpace(given.GetUntil()))
		if notFrom != nil || notUntil != nil || from.Equal(until) {
			return nil, fault.Invalid("QUIET_HOURS_INVALID",
				"from and until must be two different times such as 22:00 and 07:00, or both empty.")
		}
		hours.From, hours.Until = from.Format(clock), until.Format(clock)
	}
	return &pb.SetQuietHoursResponse{QuietHours: hours}, storedHours.Write(ctx, s.Log, hours)
}

// SetMute silences a conversation's replies, or ends that.
func (s Service) SetMute(ctx context.Context, request *pb.SetMuteRequest) (_ *pb.SetMuteResponse, err error) {
	if request.Muted == nil {
		return nil, fault.Invalid("MUTE_INVALID", "muted must be true or false.")
	}
	if id := request.GetRoomId(); id != "" {
		_, err = s.Rooms.GetRoom(ctx, &pb.GetRoomRequest{RoomId: id, OmitAvatar: true})
	} else {
		_, err = s.Bots.GetBot(ctx, &pb.GetBotRequest{BotId: request.GetBotId(), OmitAvatar: true})
	}
	if err != nil {
		return nil, err
	}
	statement := `DELETE FROM mutes WHERE conversation = ?`
	if request.GetMuted() {
		statement = `REPLACE INTO mutes (conversation) VALUES (?)`
	}
	conversation := push.Conversation(&pb.Alert{SenderId: request.GetBotId(), RoomId: request.GetRoomId()})
	return &pb.SetMuteResponse{Muted: request.GetMuted()}, s.Log.Exec(ctx, statement, conversation)
}

// Filter gives the alerts that may go out now.
func (s Service) Filter(ctx context.Context, alerts []*pb.Alert) ([]*pb.Alert, error) {
	silence, err := s.GetSilence(ctx, nil)
	if hours := silence.GetQuietHours(); err != nil || hours.GetFrom() != "" && isWithin(hours, time.Now().In(s.zone(ctx))) {
		return nil, err
	}
	return slices.DeleteFunc(alerts, func(alert *pb.Alert) bool {
		return alert.GetKind() == pb.AlertKind_ALERT_KIND_REPLY && slices.Contains(silence.GetMuted(), push.Conversation(alert))
	}), nil
}

// Of says whether an alert is muted, and whether it is in the quiet hours, for a way out that treats the two apart.
func (s Service) Of(ctx context.Context, alert *pb.Alert) (muted, quiet bool, err error) {
	silence, err := s.GetSilence(ctx, nil)
	hours := silence.GetQuietHours()
	muted = alert.GetKind() == pb.AlertKind_ALERT_KIND_REPLY && slices.Contains(silence.GetMuted(), push.Conversation(alert))
	return muted, hours.GetFrom() != "" && isWithin(hours, time.Now().In(s.zone(ctx))), err
}

func isWithin(hours *pb.QuietHours, at time.Time) bool {
	from, now, until := hours.GetFrom(), at.Format(clock), hours.GetUntil()
	if from < until {
		return from <= now && now < until
	}
	return from <= now || now < until
}

// zone is the owner's, and else the server's.
func (s Service) zone(ctx context.Context) *time.Location {
	found, err := s.Owner.GetOwner(ctx, &pb.GetOwnerRequest{OmitAvatar: true})
	if err != nil {
		slog.WarnContext(ctx, "read the owner's time zone", "error", err)
	}
	if name := found.GetOwner().GetDetails().GetTimezone(); name != "" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	return time.Local
}
