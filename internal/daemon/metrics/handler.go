package metrics

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// A family is one metric, with a sample for each process that has one.
type family struct {
	name, kind, help string
	samples          func(*pb.ProcessMetrics) []sample
}

type sample struct {
	// labels are those after the process's name, each with a comma before it.
	labels string
	value  int64
}

var families = []family{
	{"bellteam_up", "gauge", "1 while the process serves and has no problem.", func(p *pb.ProcessMetrics) []sample {
		if p.GetUp() {
			return []sample{{value: 1}}
		}
		return []sample{{value: 0}}
	}},
	{"bellteam_restarts_total", "counter", "Restarts since the server came up, planned or not.", func(p *pb.ProcessMetrics) []sample {
		return []sample{{value: int64(p.GetRestarts())}}
	}},
	{"bellteam_goroutines", "gauge", "Goroutines.", gauge((*pb.Gauges).GetGoroutines)},
	{"bellteam_open_descriptors", "gauge", "Open files and sockets.", gauge((*pb.Gauges).GetDescriptors)},
	{"bellteam_memory_bytes", "gauge", "Proportional set size on Linux, else what the Go runtime holds.",
		gauge((*pb.Gauges).GetMemoryBytes)},
	{"bellteam_heap_bytes", "gauge", "Heap in use after the last garbage collection.", gauge((*pb.Gauges).GetHeapBytes)},
	{"bellteam_calls_total", "counter", "Calls that the process has answered.", func(p *pb.ProcessMetrics) (samples []sample) {
		for _, call := range p.GetGauges().GetCalls() {
			samples = append(samples, sample{fmt.Sprintf(",method=%q,code=%q", call.GetMethod(), call.GetCode()), call.GetCount()})
		}
		slices.SortFunc(samples, func(a, b sample) int { return strings.Compare(a.labels, b.labels) })
		return samples
	}},
}

// gauge leaves out a process that did not answer, as a zero would be a false figure.
func gauge(read func(*pb.Gauges) int64) func(*pb.ProcessMetrics) []sample {
	return func(p *pb.ProcessMetrics) []sample {
		if p.GetGauges() == nil {
			return nil
		}
		return []sample{{value: read(p.GetGauges())}}
	}
}

// Handler serves every process's figures in Prometheus's text format.
func Handler(supervisor pb.SupervisorServiceClient) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		gathered, err := supervisor.GetMetrics(r.Context(), &pb.GetMetricsRequest{})
		if err != nil {
			shown := fault.From(err)
			http.Error(w, shown.Error(), shown.HTTPStatus())
			return
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		write(w, gathered.GetProcesses())
	})
}

func write(w io.Writer, processes []*pb.ProcessMetrics) {
	for _, f := range families {
		fmt.Fprintf(w, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
		for _, p := range processes {
			for _, s := range f.samples(p) {
				fmt.Fprintf(w, "%s{daemon=%q%s} %d\n", f.name, p.GetName(), s.labels, s.value)
			}
		}
	}
}
