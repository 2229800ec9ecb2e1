// Package metrics measures each process when asked, and shows the figures to Prometheus.
package metrics

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"

	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

// Register makes a server answer for its process.
func Register(server *rpc.Server) {
	pb.RegisterGaugeServiceServer(server, gaugeService{server: server})
}

type gaugeService struct {
	server *rpc.Server
}

func (s gaugeService) ReadGauges(context.Context, *pb.ReadGaugesRequest) (*pb.ReadGaugesResponse, error) {
	descriptors, err := countDescriptors()
	if err != nil {
		return nil, err
	}
	return &pb.ReadGaugesResponse{Gauges: &pb.Gauges{
		Goroutines:  int64(runtime.NumGoroutine()),
		Descriptors: descriptors,
		MemoryBytes: memoryBytes(),
		HeapBytes:   runtimeBytes("/gc/heap/live:bytes"),
		Calls:       s.server.Calls(),
	}}, nil
}

func countDescriptors() (int64, error) {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return 0, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	return int64(len(names) - 1), err // One of them is dir.
}

// memoryBytes is not the resident size, which would count the one binary seven times.
func memoryBytes() int64 {
	rollup, _ := os.ReadFile("/proc/self/smaps_rollup")
	for line := range strings.Lines(string(rollup)) {
		var kib int64
		if _, err := fmt.Sscanf(line, "Pss: %d kB", &kib); err == nil {
			return kib << 10
		}
	}
	return runtimeBytes("/memory/classes/total:bytes") - runtimeBytes("/memory/classes/heap/released:bytes")
}

func runtimeBytes(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
