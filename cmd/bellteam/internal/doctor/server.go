package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"

	"bellteam/deliverd"
	"bellteam/internal/daemon"
	"bellteam/internal/network/socket"
	"bellteam/internal/rpc"
	"bellteam/internal/supervisor"
	"bellteam/internal/version"
	pb "bellteam/proto/bellteam/v1"
)

func checkServer(_ context.Context, in *installation) (findings []*pb.Finding) {
	const subject = "server"
	if !in.up {
		return []*pb.Finding{warning(subject, fmt.Sprintf("Not running on %s.", in.Root), "Start it with `bellteam up`.")}
	}
	if _, err := socket.ReadSecret(in.Root); in.status == nil && errors.Is(err, fs.ErrNotExist) {
		return []*pb.Finding{broken(subject, "The running supervisor is older than this binary, and cannot be asked.", startAnew)}
	}
	if in.status == nil {
		return []*pb.Finding{broken(subject, "The supervisor runs, but does not answer.", "Kill `bellteam up` and start it again.")}
	}
	findings = append(findings, ok(subject, "BellTeam %s runs on %s.", in.status.GetVersion(), in.Root))
	findings = append(findings, checkAge(in.status)...)
	for _, d := range in.status.GetDaemons() {
		if d.GetProblem() != "" {
			fix := fmt.Sprintf("`bellteam logs %[1]s` shows more. "+
				"Once the cause is mended it recovers by itself, or at once with `bellteam restart %[1]s`.", d.GetName())
			findings = append(findings, broken(d.GetName(), d.GetProblem(), fix))
		}
	}
	return findings
}

const startAnew = "Stop the server and start it again, as with `systemctl restart bellteam`."

// checkAge compares the running supervisor with this binary. Two builds may have one version, so it also goes by the file.
func checkAge(status *pb.GetStatusResponse) []*pb.Finding {
	const subject = "version"
	running, own := status.GetVersion(), version.String()
	older := fmt.Sprintf("The running supervisor (%s) is older than the binary (%s).", running, own)
	switch {
	case status.GetGeneration() < supervisor.Generation:
		return []*pb.Finding{broken(subject, older+" It cannot run this version's daemons.", startAnew)}
	case status.GetBinaryReplaced():
		return []*pb.Finding{warning(subject, older,
			"`bellteam restart --all` renews the daemons, if you have not run it yet. The supervisor is renewed when the server next starts.")}
	case running != own:
		return []*pb.Finding{warning(subject, fmt.Sprintf("The server was started from another file, which is %s. This one is %s.", running, own),
			"To upgrade, put the newer file in the place of the server's, and run `bellteam restart --all`.")}
	}
	return nil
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
