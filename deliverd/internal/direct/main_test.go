package direct

import (
	"context"
	"log"
	"os"
	"testing"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/seat"
	"bellteam/internal/daemon/logs"
	"bellteam/internal/runner"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/testenv"
)

// TestMain serves as the seat too, since the driver starts the program that it runs in.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "seat" {
		if err := seat.Run(context.Background(), layout.Root(os.Args[3])); err != nil {
			log.Fatal(err)
		}
		return
	}
	testenv.Main(m)
}

// A server is the data folder and the lifeline that a supervisor would provide.
type server struct {
	t                    testing.TB
	root                 layout.Root
	lifeline, supervisor *os.File
}

func newServer(t testing.TB) *server {
	t.Helper()
	s := &server{t: t, root: testenv.SocketRoot(t)}
	expect.NoError(t, os.Mkdir(s.root.Path("logs"), 0o700))
	var err error
	s.lifeline, s.supervisor, err = os.Pipe()
	expect.NoError(t, err)
	t.Cleanup(func() {
		if logged, _ := os.ReadFile(s.root.Log(logs.Seats)); t.Failed() {
			t.Logf("the seats' log:\n%s", logged)
		}
		_ = s.supervisor.Close()
		_ = s.lifeline.Close()
	})
	return s
}

// start gives the driver of a deliverd that has just started.
func (s *server) start() driver.Driver {
	program, err := os.Executable()
	expect.NoError(s.t, err)
	d, err := newDriver(runner.Keepers{Root: s.root, Program: program, Lifeline: s.lifeline})
	expect.NoError(s.t, err)
	return d
}
