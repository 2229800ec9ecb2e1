package deliverd

import (
	"context"
	"io"
	"os"

	"bellteam/deliverd/internal/clihome"
)

// RunHook gives the output of a hook that BellTeam has put into the CLIs' home: cursor-instructions or grok-rtk.
func RunHook(ctx context.Context, name string, input io.Reader) (string, error) {
	home := clihome.Home{Env: os.Environ()}
	if name == "grok-rtk" {
		return home.RewriteForGrok(ctx, input)
	}
	return home.CursorInstructions()
}
