package testenv

import (
	"errors"
	"os"
	"testing"

	"bellteam/internal/network/socket"
	"bellteam/internal/store/layout"
)

// SocketRoot gives a scratch data folder with what a supervisor makes for sockets: their folder and their secret.
func SocketRoot(tb testing.TB) layout.Root {
	tb.Helper()
	dir, err := os.MkdirTemp("/tmp", "sockets") // The path of tb.TempDir can be too long for a socket.
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	root := layout.Root(dir)
	if err := errors.Join(os.Mkdir(root.RunLink(), 0o700), socket.MakeSecret(root)); err != nil {
		tb.Fatal(err)
	}
	return root
}
