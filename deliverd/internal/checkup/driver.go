package checkup

import (
	"context"
	"fmt"

	"bellteam/deliverd/internal/aiterm"
	"bellteam/deliverd/internal/launcher"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

// checkDriver says what the --driver flag comes to.
func checkDriver(ctx context.Context, bots runner.Runner, flag string) *pb.Finding {
	choice := launcher.Choose(ctx, flag, &aiterm.Driver{Env: bots.Shared()})
	finding := &pb.Finding{Subject: "driver", Verdict: pb.Verdict_VERDICT_OK, Detail: fmt.Sprintf("direct (--driver %s).", flag)}
	switch {
	case choice.Trouble != nil:
		finding.Verdict, finding.Detail = pb.Verdict_VERDICT_WARNING, fault.From(choice.Trouble).Message
		finding.Fix = choice.Fix()
		if choice.UseAiterm {
			finding.Verdict = pb.Verdict_VERDICT_FAULT
		}
	case choice.UseAiterm:
		finding.Detail = fmt.Sprintf("Aiterm %s, and direct for the bots that it cannot run (--driver %s).", choice.Version, flag)
	}
	return finding
}
