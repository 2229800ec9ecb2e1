package settings

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

// Service serves SettingService. It reads the file for each call, so a hand edit holds at once.
type Service struct {
	pb.UnimplementedSettingServiceServer
	Root layout.Root
	// These put a bot's change before the owner, and find the secret that it names.
	Cards       pb.CardServiceClient
	HeldChanges pb.HeldChangeServiceClient
	Secrets     pb.SecretServiceClient

	editing sync.Mutex // Held from reading the file to writing it.
	saved   wait.Broadcast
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
	byBot := rpc.PrincipalOf(ctx).IsBot()
	if err := f.checkChange(request.GetValues(), byBot); err != nil {
		return nil, err
	}
	values := map[string]string{}
	maps.Copy(values, request.GetValues())
	if id := request.GetSecretRequestId(); id != "" {
		key, secret, err := s.requestedSecret(ctx, f, id)
		if err != nil {
			return nil, err
		}
		values[key] = secret
	}
	if byBot {
		_, before, after, err := s.merge(f, request.Enabled, values)
		if err != nil {
			return nil, err
		}
		if f.changesAccess(before, after) {
			return s.hold(ctx, request, f.describe(before), after)
		}
		if _, err := s.Cards.RequestConsent(ctx, &pb.RequestConsentRequest{Proposal: propose(request)}); err != nil {
			return nil, err
		}
	}

	s.editing.Lock()
	defer s.editing.Unlock()
	doc, before, after, err := s.merge(f, request.Enabled, values)
	if err != nil {
		return nil, err
	}
	// The owner may have changed Access while the bot waited.
	if byBot && f.changesAccess(before, after) {
		return s.hold(ctx, request, f.describe(before), after)
	}
	doc.set(f, after)
	defer s.saved.Wake()
	return &pb.UpdateSettingResponse{Setting: f.describe(after)}, writeFile(filePath(s.Root), doc)
}

// merge gives a feature as it is stored and as a change would leave it. It refuses one that could not work.
func (s *Service) merge(f feature, enabled *bool, values map[string]string) (doc document, before, after state, err error) {
	if doc, before, err = s.read(f); err != nil {
		return nil, before, after, err
	}
	after = state{enabled: *cmp.Or(enabled, &before.enabled), values: maps.Clone(before.values)}
	for key, value := range values {
		after.values[key] = strings.TrimSpace(value)
	}
	if after.enabled {
		err = f.problem(after.values)
	}
	return doc, before, after, err
}

func (f feature) checkChange(values map[string]string, byBot bool) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(f.fields, func(known field) bool { return known.key == key })
		if i < 0 {
			return fault.Invalid(codeValueInvalid, "%s has no field %.40q.", f.id, key)
		}
		if byBot && f.fields[i].secret {
			return fault.Invalid("FEATURE_SECRET_VALUE_FORBIDDEN", "%s is a secret, which must not pass through a chat. Use request_secret with toolId %q, and then secretRequestId.", key, secretTool)
		}
		if err := f.fields[i].validate(strings.TrimSpace(values[key])); err != nil {
			return err
		}
	}
	return nil
}
