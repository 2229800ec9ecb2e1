// Package setting changes the optional features' settings, for the owner and for bots, and announces each change.
package setting

import (
	"context"
	"os"
	"sync"

	"bellteam/deliverd/internal/accesslog"
	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/secret"
	"bellteam/internal/settings"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

// Service serves SettingService.
type Service struct {
	file    settings.File
	cards   card.Service
	secrets secret.Service

	editing   sync.Mutex // Held from reading the file to writing it. Guards announced.
	announced map[string]string
}

// New makes the first file from the environment, if there is none.
func New(file settings.File, cards card.Service, secrets secret.Service) (*Service, error) {
	err := file.Seed(os.Getenv)
	return &Service{file: file, cards: cards, secrets: secrets, announced: file.Fingerprints()}, err
}

// ListSettings gives every feature, without its secrets.
func (s *Service) ListSettings(context.Context, *pb.ListSettingsRequest) (*pb.ListSettingsResponse, error) {
	list, err := s.file.List()
	return &pb.ListSettingsResponse{Settings: list}, err
}

func (s *Service) UpdateSetting(ctx context.Context, request *pb.UpdateSettingRequest) (*pb.UpdateSettingResponse, error) {
	f, err := settings.Find(request.GetFeatureId())
	if err != nil {
		return nil, err
	}
	values, err := s.valuesOf(ctx, f, request)
	if err != nil {
		return nil, err
	}
	before, after, err := s.file.Merge(f, request.Enabled, values)
	if err == nil && !needsOwner(ctx, request, before, after) {
		err = s.cards.Consent(ctx, propose(request))
	}
	if err != nil {
		return nil, err
	}

	s.editing.Lock()
	defer s.editing.Unlock()
	// The owner may have changed the feature while the bot waited.
	if before, after, err = s.file.Merge(f, request.Enabled, values); err != nil {
		return nil, err
	}
	if needsOwner(ctx, request, before, after) {
		cardID, err := s.hold(ctx, request, after)
		return &pb.UpdateSettingResponse{Setting: f.Describe(before), AwaitingApproval: cardID}, err
	}
	defer s.announceLocked(ctx)
	return &pb.UpdateSettingResponse{Setting: f.Describe(after)}, s.file.Save(f, after)
}

// announceLocked logs each feature that has changed. One that cannot be logged is tried again at the next look.
func (s *Service) announceLocked(ctx context.Context) {
	for id, now := range s.file.Fingerprints() {
		if now != s.announced[id] && s.announce(ctx, id) == nil {
			s.announced[id] = now
		}
	}
}

// announce logs a change of one feature. Cloudflare Access lets people in, so its changes are changes to access too.
func (s *Service) announce(ctx context.Context, id string) error {
	return s.cards.Log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(pb.ChangeKind_CHANGE_KIND_SETTINGS, id)
		if id != settings.Cloudflare {
			return nil
		}
		access, _ := s.file.Get(id) // A file that cannot be read lets nobody in.
		return accesslog.Record(ctx, tx, &pb.AccessChange{Right: pb.Right_RIGHT_CLOUDFLARE, Granted: access.Enabled})
	})
}

// AnnounceHandEdits looks at the file until ctx ends.
func (s *Service) AnnounceHandEdits(ctx context.Context) error {
	for wait.For(ctx, settings.HandEditEvery) {
		s.editing.Lock()
		s.announceLocked(ctx)
		s.editing.Unlock()
	}
	return nil
}
