package daemon

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	checkEvery = time.Second
	// A process that allocates less than quietBytes between two checks is at rest.
	quietBytes = 64 << 10
	// trimBytes is how much it must have allocated since the last trim for another to be worth a collection.
	trimBytes = 1 << 20
)

// TrimWhenQuiet gives memory back to the system after each burst of work, until ctx ends. An idle Go
// process rarely collects, so it would keep the peak of an upload or an export for minutes.
func TrimWhenQuiet(ctx context.Context) error {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atLastCheck, atLastTrim uint64
	for checks := time.Tick(checkEvery); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-checks:
		}
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-atLastCheck < quietBytes && now-atLastTrim > trimBytes {
			runtime.GC() // A sync.Pool keeps its buffers through one collection, so there are two.
			debug.FreeOSMemory()
			atLastTrim = now
		}
		atLastCheck = now
	}
}
