package fanout

import (
	"context"
	"errors"
	"flag"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// -rapid.seed=N tries other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestEveryLineDoesAllItsWorkInOrderWhileAnotherHangs(t *testing.T) {
	type job struct {
		Line, Failures int
		After, Takes   time.Duration
	}
	jobs := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) job {
		pause := rapid.SampledFrom([]time.Duration{0, time.Millisecond, time.Second})
		return job{rapid.IntRange(0, 2).Draw(t, "line"), rapid.IntRange(0, 1).Draw(t, "failures"), pause.Draw(t, "after"), pause.Draw(t, "takes")}
	}), 0, 20)
	rapid.Check(t, func(rt *rapid.T) {
		planned := jobs.Draw(rt, "jobs")
		var mu sync.Mutex
		waiting, done, want := map[line][]int{}, map[line][]int{}, map[line][]int{}
		step := func(ctx context.Context, l line) (bool, error) {
			if l.roomID == "hangs" {
				<-ctx.Done()
			}
			mu.Lock()
			queue := waiting[l]
			mu.Unlock()
			if len(queue) == 0 {
				time.Sleep(time.Millisecond) // Work may come between the look and the rest.
				return true, nil
			}
			next := &planned[queue[0]]
			time.Sleep(next.Takes)
			mu.Lock()
			defer mu.Unlock()
			if next.Failures--; next.Failures >= 0 {
				return false, errors.New("deliverd is down")
			}
			waiting[l], done[l] = waiting[l][1:], append(done[l], queue[0])
			return false, nil
		}
		synctest.Test(t, func(*testing.T) {
			var ls lines
			ctx, stop := context.WithTimeout(context.Background(), time.Hour)
			defer stop()
			ls.wake(line{roomID: "hangs"})
			go func() {
				for i := range planned {
					time.Sleep(planned[i].After)
					l := line{"room", string(rune('a' + planned[i].Line))}
					mu.Lock()
					waiting[l], want[l] = append(waiting[l], i), append(want[l], i)
					mu.Unlock()
					ls.wake(l)
				}
			}()
			ls.run(ctx, step)
		})
		for l := range want {
			if !slices.Equal(done[l], want[l]) {
				rt.Errorf("%v did %v, want %v", l, done[l], want[l])
			}
		}
	})
}
