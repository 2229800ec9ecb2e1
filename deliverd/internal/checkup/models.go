package checkup

import (
	"context"
	"fmt"
	"slices"

	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// Models asks a launch's CLI what it offers.
func Models(ctx context.Context, launch *pb.Launch) (*pb.ModelList, error) {
	kind, err := catalog.For(launch)
	if err != nil {
		return nil, err
	}
	path, found := kind.Locate(launch)
	if !found {
		return nil, kind.Missing()
	}
	runs := &probe{path: path, launch: launch}
	defer runs.endAll()
	host := runs.host(ctx, kind)
	list, err := kind.Models(ctx, host)
	if _, explained := fault.As(err); explained {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w. %s", err, runs.lastWords())
	}
	// An ACP agent tells its version as it starts, and may know no flag for it.
	if !kind.ACP {
		list.HarnessVersion, _ = versionOf(host)
	}
	for _, model := range list.GetModels() {
		for _, effort := range model.GetEfforts() {
			if !slices.Contains(list.GetEfforts(), effort) {
				list.Efforts = append(list.Efforts, effort)
			}
		}
	}
	return list, nil
}
