package chaos_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	pb "bellteam/proto/bellteam/v1"
)

var chaosKills = flag.Int("chaos.kills", 24, "how many daemons the chaos test kills")

// A workload sets work going with chaos.repeat, and returns the check of its promises, which runs
// when the killing is over.
type workload func(c *chaos) (check func())

var workloads = []workload{conversations, rooms, schedules, hooks, pushes, channels}

func TestKillingDaemonsAtRandomLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	runChaos(t, systest.Start(t, "--permissions", "auto"))
}

func runChaos(t *testing.T, s *systest.Server) {
	// The Makefile derives the seed from the commit.
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("CHAOS_SEED"), "1"), 10, 64)
	expect.NoError(t, err)
	t.Logf("CHAOS_SEED=%d", seed)
	s.Stop()
	c := &chaos{t: t, s: s, seed: seed, cloud: s.StandInForCloud()}
	s.Start()
	c.running, c.stop = context.WithCancel(t.Context())
	defer c.working.Wait()
	defer c.stop()

	checks := []func(){openStreams(c)}
	for _, start := range workloads {
		checks = append(checks, start(c))
	}
	c.kill(*chaosKills)
	c.stop()
	c.working.Wait()
	for _, check := range slices.Backward(checks) {
		check()
	}
}

type chaos struct {
	t     *testing.T
	s     *systest.Server
	cloud systest.Cloud
	seed  uint64

	running context.Context
	stop    context.CancelFunc
	working sync.WaitGroup
	workers atomic.Uint64
	rounds  atomic.Int64
	retries atomic.Int64
	// mcpdKills is raised before each kill of mcpd and again after it, so it is odd during one.
	mcpdKills atomic.Int64
}

// repeat calls round in a goroutine of its own until the killing is over, or round fails.
func (c *chaos) repeat(round func(n int, random *rand.Rand) error) {
	random := rand.New(rand.NewPCG(c.seed, c.workers.Add(1)))
	c.working.Go(func() {
		for n := 0; c.running.Err() == nil; n++ {
			if err := round(n, random); err != nil {
				c.t.Error(err)
				c.stop()
			}
			c.rounds.Add(1)
		}
	})
}

// kill ends each daemon in turn, in an order that is shuffled for each cycle.
// Between two kills the victim is back and some work has been done.
func (c *chaos) kill(kills int) {
	conn := rpc.Dial(layout.Root(c.s.Root), daemon.Supervisor)
	defer conn.Close()
	readyPID := func(name string, not int) (pid int) {
		systest.Eventually(c.t, func() error {
			status, err := pb.NewSupervisorServiceClient(rpc.AsDaemon(conn)).GetStatus(c.t.Context(), &pb.GetStatusRequest{OmitSeats: true})
			for _, d := range status.GetDaemons() {
				if pid = int(d.GetPid()); d.GetName() == name && d.GetState() == pb.DaemonState_DAEMON_STATE_READY && pid != not {
					return nil
				}
			}
			return fmt.Errorf("%s is not back: %v, %w", name, status, err)
		})
		return pid
	}

	random, victims := rand.New(rand.NewPCG(c.seed, 0)), map[string]int{}
	cycle := slices.Clone(daemon.Names)
	for n := range kills {
		if n%len(cycle) == 0 {
			random.Shuffle(len(cycle), func(i, j int) { cycle[i], cycle[j] = cycle[j], cycle[i] })
		}
		rounds := c.rounds.Load()
		systest.Eventually(c.t, func() error {
			if c.rounds.Load() == rounds && c.running.Err() == nil {
				return fmt.Errorf("no work has been done since round %d", rounds)
			}
			return nil
		})
		if c.running.Err() != nil {
			return
		}
		// This varies where in the work the kill lands.
		time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
		name := cycle[n%len(cycle)]
		pid := readyPID(name, 0)
		if name == daemon.Mcpd {
			c.mcpdKills.Add(1)
		}
		if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
			c.t.Fatal(err)
		}
		victims[name]++
		readyPID(name, pid)
		if name == daemon.Mcpd {
			c.mcpdKills.Add(1)
		}
	}
	c.t.Logf("%d kills: %v; %d requests were cut off with gateway and repeated", kills, victims, c.retries.Load())
}

// call is a request by a client that repeats it under the same key when its connection breaks, as our
// apps do. A refused connection or any error status is a failure. It may be used in any goroutine.
func (c *chaos) call(line, key string, body, result any) error {
	method, url, _ := strings.Cut(line, " ")
	if strings.HasPrefix(url, "/") {
		url = c.s.URL + url
	}
	content, _ := json.Marshal(body)
	for attempt := 0; ; attempt++ {
		status, reply, err := c.send(c.t.Context(), method, url, key, content)
		switch {
		case err == nil && status < http.StatusMultipleChoices:
			return json.Unmarshal(reply, result)
		case err == nil:
			return fmt.Errorf("%s answered %d: %s", line, status, reply)
		case attempt == 10 || strings.Contains(err.Error(), "connection refused"):
			return fmt.Errorf("%s: %w", line, err)
		}
		c.retries.Add(1)
	}
}

func (c *chaos) send(ctx context.Context, method, url, key string, content []byte) (status int, reply []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, 90*time.Second)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, method, url, http.NoBody)
	request.Header.Set("Authorization", "Bearer "+c.s.Token)
	if method != http.MethodGet {
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(content)), int64(len(content))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// await is Eventually for a workload's goroutine: it polls a path until done says so.
func (c *chaos) await(path string, result any, done func() bool) error {
	for deadline := time.Now().Add(90 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if err := c.call("GET "+path, "", nil, result); err != nil || done() {
			return err
		}
	}
	return fmt.Errorf("%s stayed at %+v", path, result)
}

// timesHeard says, for each text that the model got as a message, how often its conversation then
// held that message. A text that was given to a CLI twice is there twice.
func (c *chaos) timesHeard() map[string]int {
	heard := map[string]int{}
	for _, request := range c.s.Model.Requests() {
		if len(request.Prompts) == 0 {
			continue
		}
		transcript := request.Transcript()
		for _, prompt := range request.Prompts {
			heard[prompt] = max(heard[prompt], strings.Count(transcript, ">\n"+prompt+"\n</bellteam-message>"))
		}
	}
	return heard
}

func TestKillingDaemonsAtRandomLosesAndDoublesNothingOnAiterm(t *testing.T) {
	t.Parallel()
	runChaos(t, systest.StartOnAiterm(t))
}
