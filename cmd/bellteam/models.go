package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

type modelsCommand struct {
	CLI  string `arg:"" optional:"" help:"Only this one, such as claude."`
	JSON bool   `help:"Print JSON."`
}

func (c *modelsCommand) Run(ctx context.Context, root layout.Root) error {
	conn, err := connect(root, daemon.Deliverd)
	if err != nil {
		return err
	}
	defer conn.Close()
	listed, err := pb.NewCatalogServiceClient(conn).ListModels(ctx, &pb.ListModelsRequest{Harness: c.CLI})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(listed)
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
	_, err = fmt.Print(&models)
	return err
}
