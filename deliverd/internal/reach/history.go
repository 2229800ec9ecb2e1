package reach

import (
	"context"

	"bellteam/internal/runner/sandbox"
	pb "bellteam/proto/bellteam/v1"
)

// OfRepository gives the reach of the server's git as it works in a bot's repository: the system, and that bot's folder.
func (s Service) OfRepository(ctx context.Context, botID string) (*pb.Reach, error) {
	access, err := Load(ctx, s.Log, s.Root, botID)
	if err != nil {
		return nil, err
	}
	return &pb.Reach{
		Confined: access.GetConfined(),
		Read:     s.system(),
		Write:    []string{resolved(s.Root.Bot(botID))},
		Landlock: int32(sandbox.Version()),
	}, nil
}
