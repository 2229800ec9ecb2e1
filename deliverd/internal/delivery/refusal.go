package delivery

import (
	"strings"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

// refusal is the answer to a send that no CLI took. A CLI that would not start, or a driver that broke
// down, is the server's failure and counts in its diagnostics. A busy or stopped bot is not.
func refusal(reason *pb.Fault) error {
	switch code := reason.GetCode(); {
	case strings.HasPrefix(code, "HARNESS_"), strings.HasPrefix(code, "AITERM_"), strings.HasPrefix(code, "CLI_"),
		code == driver.CodeTurnError, code == driver.CodeRateLimited,
		code == driver.CodeUncertain, code == runner.CodeEnvFailed, code == fault.CodeInternal:
		return fault.Failed(code, "%s", reason.GetMessage())
	default:
		return fault.Conflict(code, "%s", reason.GetMessage())
	}
}
