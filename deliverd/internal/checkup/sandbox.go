package checkup

import (
	"fmt"
	"slices"

	"bellteam/deliverd/internal/reach"
	pb "bellteam/proto/bellteam/v1"
)

// checkSandbox says what this kernel does not keep bots from.
func checkSandbox() *pb.Finding {
	const sockets = "A bot may open no Unix socket, unless you allow it or Aiterm runs it, and then it reaches other programs' too."
	found := reach.Sandbox()
	finding := &pb.Finding{Subject: "sandbox", Verdict: pb.Verdict_VERDICT_WARNING}
	confined := fmt.Sprintf("Bots are confined, with Landlock %d.", found.GetLandlock())
	switch gaps := found.GetGaps(); {
	case slices.Contains(gaps, pb.SandboxGap_SANDBOX_GAP_EVERYTHING):
		finding.Detail = "There is no Landlock, so bots are not confined: each can read every secret and act as you. New bots ask first."
		finding.Fix = "Run BellTeam on Linux 6.1 or later, with landlock in /sys/kernel/security/lsm. Until then, keep every bot on ask."
	case slices.Contains(gaps, pb.SandboxGap_SANDBOX_GAP_SIGNALS):
		finding.Detail = confined + " They can still end the server's processes. " + sockets
		finding.Fix = "Linux 6.12 guards signals, and 7.1 sockets too."
	case slices.Contains(gaps, pb.SandboxGap_SANDBOX_GAP_UNIX_SOCKETS):
		finding.Detail = confined + " " + sockets
		finding.Fix = "Linux 7.1 keeps a bot to its own sockets."
	default:
		finding.Verdict, finding.Detail = pb.Verdict_VERDICT_OK, confined
	}
	return finding
}
