package settings

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// secretTool is the toolId of the secret requests that may fill a setting. It keeps a bot from
	// putting a secret that the owner gave for something else where a feature would send it away.
	secretTool = "bellteam-settings"

	codeSecretRequestInvalid = "FEATURE_SECRET_REQUEST_INVALID"
)

// requestedSecret gives the key of the feature's secret, and the value that the owner has submitted for it.
func (s *Service) requestedSecret(ctx context.Context, f feature, requestID string) (key, value string, err error) {
	i := slices.IndexFunc(f.fields, func(known field) bool { return known.secret })
	if i < 0 {
		return "", "", fault.Invalid(codeSecretRequestInvalid, "%s has no secret. Leave secretRequestId out.", f.id)
	}
	found, err := s.Secrets.DescribeSecret(ctx, &pb.DescribeSecretRequest{RequestId: requestID})
	if err != nil && !fault.Is(err, "SECRET_REQUEST_NOT_FOUND") {
		return "", "", err
	}
	if found.GetRequest().GetToolId() != secretTool || found.GetRequest().GetPath() == "" {
		return "", "", fault.Invalid(codeSecretRequestInvalid,
			"secretRequestId must be a request_secret of yours with toolId %q that the owner has submitted.", secretTool)
	}
	if value, err = userfile.ReadText(found.GetRequest().GetPath()); err != nil {
		return "", "", fault.Invalid(codeSecretRequestInvalid, "%v. Request the secret again.", err)
	}
	return f.fields[i].key, value, f.fields[i].validate(strings.TrimSpace(value))
}

// changesAccess is true for a change in whose tokens count. Switching Access on is one, since nobody
// comes in from outside without it. So is a new team while it is off, which the owner might overlook.
func (f feature) changesAccess(before, after state) bool {
	differs := func(key string) bool { return before.values[key] != after.values[key] }
	return f.id == Cloudflare && (before.enabled != after.enabled || differs("teamDomain") || differs("audience"))
}

// hold leaves the setting as it is, and the change to a card.
func (s *Service) hold(ctx context.Context, request *pb.UpdateSettingRequest, unchanged *pb.Setting, after state) (*pb.UpdateSettingResponse, error) {
	// The card names whose tokens would count, and allowing it gives just that, whatever is stored by then.
	if after.enabled {
		trusted := map[string]string{"teamDomain": after.values["teamDomain"], "audience": after.values["audience"]}
		request = proto.CloneOf(request)
		proto.Merge(request, &pb.UpdateSettingRequest{Values: trusted})
	}
	proposal := propose(request)
	proposal.Reason = "This changes who may come in from outside."
	held, err := s.HeldChanges.HoldChange(ctx, &pb.HoldChangeRequest{Proposal: proposal, Change: request})
	return &pb.UpdateSettingResponse{Setting: unchanged, AwaitingApproval: held.GetCardId()}, err
}

func propose(request *pb.UpdateSettingRequest) *pb.Proposal {
	lines := []string{request.GetFeatureId(), ""}
	if request.Enabled != nil {
		lines = append(lines, fmt.Sprintf("enabled: %t", request.GetEnabled()))
	}
	for _, key := range slices.Sorted(maps.Keys(request.GetValues())) {
		lines = append(lines, fmt.Sprintf("%s: %q", key, request.GetValues()[key]))
	}
	if id := request.GetSecretRequestId(); id != "" {
		lines = append(lines, "its secret: the one submitted to request "+id)
	}
	return &pb.Proposal{Title: "update_settings", Detail: strings.Join(lines, "\n"), Format: pb.DetailFormat_DETAIL_FORMAT_TEXT}
}
