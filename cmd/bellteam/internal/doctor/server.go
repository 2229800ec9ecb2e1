package doctor

import (
	"context"
	"fmt"
	"net"

	"bellteam/deliverd"
	"bellteam/internal/daemon"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

func checkServer(_ context.Context, in *installation) (findings []*pb.Finding) {
	const subject = "server"
	if !in.up {
		return []*pb.Finding{warning(subject, fmt.Sprintf("Not running on %s.", in.Root), "Start it with `bellteam up`.")}
	}
	if in.status == nil {
		return []*pb.Finding{broken(subject, "The supervisor runs, but does not answer.", "Kill `bellteam up` and start it again.")}
	}
	findings = append(findings, ok(subject, "BellTeam %s runs on %s.", in.status.GetVersion(), in.Root))
	for _, d := range in.status.GetDaemons() {
		if d.GetProblem() != "" {
			fix := fmt.Sprintf("`bellteam logs %[1]s` shows more. "+
				"Once the cause is mended it recovers by itself, or at once with `bellteam restart %[1]s`.", d.GetName())
			findings = append(findings, broken(d.GetName(), d.GetProblem(), fix))
		}
	}
	return findings
}

func checkPorts(_ context.Context, in *installation) (findings []*pb.Finding) {
	for _, port := range []struct{ subject, flag, wanted, held string }{
		{"owner's port", "--listen", in.Listen, in.status.GetAddresses().GetOwner()},
		{"MCP port", "--mcp-listen", in.MCPListen, in.status.GetAddresses().GetMcp()},
		{"guests' port", "--guest-listen", in.GuestListen, in.status.GetAddresses().GetGuest()},
	} {
		switch {
		case port.held != "":
			findings = append(findings, ok(port.subject, "BellTeam listens on %s.", port.held))
		case !in.up:
			findings = append(findings, checkFree(port.subject, port.flag, port.wanted))
		}
	}
	return findings
}

func checkFree(subject, flag, address string) *pb.Finding {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return broken(subject, err.Error()+".", fmt.Sprintf("Stop the program that listens there, "+
			"or choose another address with %s.", flag))
	}
	defer listener.Close()
	return ok(subject, "%s is free.", address)
}

// checkCLIs asks deliverd where it can, since a service has another PATH than its owner's shell.
func checkCLIs(ctx context.Context, in *installation) []*pb.Finding {
	if in.status != nil {
		conn := rpc.Dial(in.Root, daemon.Deliverd)
		defer conn.Close()
		if checked, err := pb.NewDoctorServiceClient(conn).CheckCLIs(ctx, &pb.CheckCLIsRequest{}); err == nil {
			return checked.GetFindings()
		}
	}
	return deliverd.CheckCLIs(ctx, in.Deliverd)
}
