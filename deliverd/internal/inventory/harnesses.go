// Package inventory says what a bot can run on: the harnesses, built in or added, and their models.
package inventory

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/singleflight"

	"bellteam/deliverd/internal/agent"
	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/deliverd/internal/launcher"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// Service implements CatalogService.
type Service struct {
	Agents   *agent.Store
	Launcher *launcher.Launcher

	// asking lets those who want one list at the same time share one run of its CLI.
	asking singleflight.Group
}

// ListHarnesses gives the built-in ones also while the agents' file is broken, of which a notice tells.
func (s *Service) ListHarnesses(ctx context.Context, _ *pb.ListHarnessesRequest) (*pb.ListHarnessesResponse, error) {
	list := new(pb.ListHarnessesResponse)
	for _, name := range catalog.Names() {
		list.Harnesses = append(list.Harnesses, s.describe(&pb.Launch{Harness: name}))
	}
	agents, _ := s.Agents.List(ctx)
	for _, added := range agents {
		list.Harnesses = append(list.Harnesses, s.describeAgent(added))
	}
	return list, nil
}

// SetAgent reaches a running bot at its next launch.
func (s *Service) SetAgent(ctx context.Context, request *pb.SetAgentRequest) (*pb.SetAgentResponse, error) {
	saved, err := s.Agents.Set(ctx, request)
	if err != nil {
		return nil, err
	}
	return &pb.SetAgentResponse{Harness: s.describeAgent(saved)}, nil
}

// DeleteAgent lets a running bot go on. Its next launch fails, and says why.
func (s *Service) DeleteAgent(ctx context.Context, request *pb.DeleteAgentRequest) (*pb.DeleteAgentResponse, error) {
	return &pb.DeleteAgentResponse{}, s.Agents.Delete(ctx, request.GetHarnessId())
}

func (s *Service) describe(launch *pb.Launch) *pb.Harness {
	kind, _ := catalog.For(launch)
	_, installed := kind.Locate(&pb.Launch{Env: s.Launcher.Shared()})
	return &pb.Harness{Id: launch.GetHarness(), Title: kind.Title, Installed: installed}
}

func (s *Service) describeAgent(added agent.Agent) *pb.Harness {
	described := s.describe(&pb.Launch{Harness: added.ID, Agent: added.ForLaunch()})
	described.Command = added.Command
	return described
}

func (s *Service) names(ctx context.Context) ([]string, error) {
	names := catalog.Names()
	agents, err := s.Agents.List(ctx)
	for _, added := range agents {
		names = append(names, added.ID)
	}
	return names, err
}

// checkName fails with the given code for a harness that there is not.
func (s *Service) checkName(ctx context.Context, name, code string) error {
	switch names, err := s.names(ctx); {
	case slices.Contains(names, name):
		return nil
	case err != nil:
		return err
	default:
		return fault.Invalid(code, "harness must be one of %s.", strings.Join(names, ", "))
	}
}
