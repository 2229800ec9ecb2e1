package checkup

import (
	"bellteam/deliverd/internal/git"
	pb "bellteam/proto/bellteam/v1"
)

// checkGit says whether bots can have a history.
func checkGit() *pb.Finding {
	path, err := git.Program{}.Find()
	if err != nil {
		return &pb.Finding{
			Subject: "git", Verdict: pb.Verdict_VERDICT_WARNING,
			Detail: "Not installed. Bots work, but have no history and cannot be pushed or cloned.", Fix: git.Install,
		}
	}
	return &pb.Finding{Subject: "git", Verdict: pb.Verdict_VERDICT_OK, Detail: path}
}
