package supervisor

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/daemon"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

// gaugesWait is well within the 10 s that Prometheus gives a scrape.
const gaugesWait = 5 * time.Second

func (s service) GetMetrics(ctx context.Context, _ *pb.GetMetricsRequest) (*pb.GetMetricsResponse, error) {
	self := rpc.DialOnce(s.Root, daemon.Supervisor)
	defer self.Close()
	ctx, cancel := context.WithTimeout(ctx, gaugesWait)
	defer cancel()

	var reading sync.WaitGroup
	response := new(pb.GetMetricsResponse)
	add := func(process *pb.ProcessMetrics, conn *grpc.ClientConn) {
		response.Processes = append(response.Processes, process)
		if conn != nil {
			reading.Go(func() {
				read, _ := pb.NewGaugeServiceClient(conn).ReadGauges(ctx, &pb.ReadGaugesRequest{}) // It may just have ended.
				process.Gauges = read.GetGauges()
			})
		}
	}
	add(&pb.ProcessMetrics{Name: daemon.Supervisor, Up: true}, self)
	for _, k := range s.keepers {
		status, conn := k.status(), k.serving()
		add(&pb.ProcessMetrics{Name: k.name, Up: conn != nil && status.GetProblem() == "", Restarts: status.GetRestarts()}, conn)
	}
	reading.Wait()
	return response, nil
}
