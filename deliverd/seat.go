package deliverd

import (
	"context"

	"bellteam/deliverd/internal/seat"
	"bellteam/internal/store/layout"
)

// RunSeat is the process that the direct driver starts for each running CLI.
func RunSeat(ctx context.Context, root layout.Root) error {
	return seat.Run(ctx, root)
}
