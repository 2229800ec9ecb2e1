package main

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	pb "bellteam/proto/bellteam/v1"
)

type modelsCommand struct {
	serverFlags

	CLI string `arg:"" optional:"" help:"Only this one, such as claude."`
}

func (c *modelsCommand) Run(ctx context.Context, s *session) error {
	listed := new(pb.ListModelsResponse)
	if err := s.get(ctx, "/api/models?harness="+url.QueryEscape(c.CLI), listed); err != nil {
		return err
	}
	models := table{{"CLI", "MODEL", "EFFORTS"}}
	for _, cli := range slices.Sorted(maps.Keys(listed.GetModels())) {
		list := listed.GetModels()[cli]
		if failure := list.GetError(); failure != nil {
			models.add(cli, "-", failure.GetMessage())
		}
		for _, model := range list.GetModels() {
			models.add(cli, model.GetId(), strings.Join(model.GetEfforts(), ", "))
		}
	}
	return s.print(&models)
}
