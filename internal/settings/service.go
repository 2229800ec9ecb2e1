package settings

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"bellteam/internal/beacon"
	"bellteam/internal/fault"
	"bellteam/internal/layout"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

// Service serves SettingService. It reads the file for each call, so a hand edit holds at once.
type Service struct {
	pb.UnimplementedSettingServiceServer
	Root layout.Root
	// Cards asks the owner about a bot's change.
	Cards pb.CardServiceClient

	editing sync.Mutex // Held from reading the file to writing it.
	saved   beacon.Beacon
}

// ListSettings gives every feature, without its secrets.
func (s *Service) ListSettings(context.Context, *pb.ListSettingsRequest) (*pb.ListSettingsResponse, error) {
	doc, err := readFile(filePath(s.Root))
	if err != nil {
		return nil, err
	}
	list := new(pb.ListSettingsResponse)
	for _, f := range features {
		stored, err := doc.get(f)
		if err != nil {
			return nil, err
		}
		list.Settings = append(list.Settings, f.describe(stored))
	}
	return list, nil
}

// GetFeature gives one feature, secrets included.
func (s *Service) GetFeature(_ context.Context, request *pb.GetFeatureRequest) (*pb.GetFeatureResponse, error) {
	f, err := find(request.GetFeatureId())
	if err != nil {
		return nil, err
	}
	_, stored, err := s.read(f)
	response := &pb.GetFeatureResponse{Enabled: stored.enabled, Values: stored.values}
	if problem := f.problem(stored.values); stored.enabled && problem != nil {
		response.Problem = fault.From(problem).Proto()
	}
	return response, err
}

func (s *Service) read(f feature) (document, state, error) {
	doc, err := readFile(filePath(s.Root))
	if err != nil {
		return nil, state{}, err
	}
	stored, err := doc.get(f)
	return doc, stored, err
}

// UpdateSetting merges a change into one feature.
func (s *Service) UpdateSetting(ctx context.Context, request *pb.UpdateSettingRequest) (*pb.UpdateSettingResponse, error) {
	f, err := find(request.GetFeatureId())
	if err != nil {
		return nil, err
	}
	byBot := rpc.CallerOf(ctx).IsBot()
	if err := f.checkChange(request.GetValues(), byBot); err != nil {
		return nil, err
	}
	if byBot {
		if _, err := s.Cards.RequestConsent(ctx, &pb.RequestConsentRequest{Proposal: propose(request)}); err != nil {
			return nil, err
		}
	}

	s.editing.Lock()
	defer s.editing.Unlock()
	doc, stored, err := s.read(f)
	if err != nil {
		return nil, err
	}
	for key, value := range request.GetValues() {
		stored.values[key] = strings.TrimSpace(value)
	}
	if request.Enabled != nil {
		stored.enabled = request.GetEnabled()
	}
	if problem := f.problem(stored.values); stored.enabled && problem != nil {
		return nil, problem
	}
	doc.set(f, stored)
	defer s.saved.Flash()
	return &pb.UpdateSettingResponse{Setting: f.describe(stored)}, writeFile(filePath(s.Root), doc)
}

func (f feature) checkChange(values map[string]string, byBot bool) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(f.fields, func(known field) bool { return known.key == key })
		if i < 0 {
			return fault.Invalid(codeValueInvalid, "%s has no field %.40q.", f.id, key)
		}
		if byBot && f.fields[i].secret {
			return fault.Invalid("FEATURE_SECRET_VALUE_FORBIDDEN", "%s is a secret, which must not pass through a chat. Ask the owner to enter it in the settings.", key)
		}
		if err := f.fields[i].validate(strings.TrimSpace(values[key])); err != nil {
			return err
		}
	}
	return nil
}

func propose(request *pb.UpdateSettingRequest) *pb.Proposal {
	lines := []string{request.GetFeatureId(), ""}
	if request.Enabled != nil {
		lines = append(lines, fmt.Sprintf("enabled: %t", request.GetEnabled()))
	}
	for _, key := range slices.Sorted(maps.Keys(request.GetValues())) {
		lines = append(lines, fmt.Sprintf("%s: %q", key, request.GetValues()[key]))
	}
	return &pb.Proposal{Title: "update_settings", Detail: strings.Join(lines, "\n"), Format: pb.DetailFormat_DETAIL_FORMAT_TEXT}
}
