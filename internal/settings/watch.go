package settings

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

// handEditEvery is how often a watch looks for a hand edit.
const handEditEvery = 5 * time.Second

// WatchSettings names each feature that changes.
func (s *Service) WatchSettings(_ *pb.WatchSettingsRequest, stream grpc.ServerStreamingServer[pb.WatchSettingsResponse]) error {
	saved, last := s.saved.Next(), s.fingerprints()
	if err := stream.Send(new(pb.WatchSettingsResponse)); err != nil {
		return err
	}
	for {
		select {
		case <-stream.Context().Done():
			return stream.Context().Err()
		case <-saved:
		case <-time.After(handEditEvery):
		}
		saved = s.saved.Next()
		now := s.fingerprints()
		for i, f := range features {
			if now[i] == last[i] {
				continue
			}
			if err := stream.Send(&pb.WatchSettingsResponse{FeatureId: f.id}); err != nil {
				return err
			}
		}
		last = now
	}
}

// fingerprints has, for each feature, a text that changes when GetFeature's answer does.
func (s *Service) fingerprints() (prints []string) {
	doc, unreadable := readFile(filePath(s.Root))
	for _, f := range features {
		stored, err := doc.get(f)
		prints = append(prints, fmt.Sprint(stored, err, unreadable))
	}
	return prints
}

// Follow calls changed with the id of each feature that changes, until ctx ends. Each time that a
// watch begins it calls it with "", since anything may have changed before.
func Follow(ctx context.Context, supervisor grpc.ClientConnInterface, changed func(featureID string)) {
	for {
		stream, err := pb.NewSettingServiceClient(supervisor).WatchSettings(ctx, new(pb.WatchSettingsRequest))
		for err == nil {
			var seen *pb.WatchSettingsResponse
			if seen, err = stream.Recv(); err == nil {
				changed(seen.GetFeatureId())
			}
		}
		if !wait.For(ctx, time.Second) {
			return
		}
	}
}
