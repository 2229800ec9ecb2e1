package checkup

import (
	"context"
	"fmt"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

// Login runs a CLI's check of its login. An error that is no fault has the CLI's last words.
func Login(ctx context.Context, kind harness.Harness, env runner.Variables) error {
	launch := &pb.Launch{Dir: env.Get("HOME"), Env: env}
	path, found := kind.Locate(launch)
	if !found {
		return kind.Missing()
	}
	runs := &probe{path: path, launch: launch}
	defer runs.endAll()
	err := kind.CheckLogin(ctx, runs.host(ctx, kind))
	if _, isFault := fault.As(err); isFault || err == nil {
		return err
	}
	return fmt.Errorf("%w. %s", err, runs.lastWords())
}
