package rpc_test

import (
	"context"
	"net"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/testenv"
	_ "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
)

func TestEveryRPCSaysWhoMayCallIt(t *testing.T) {
	known := []rpc.Kind{rpc.KindOwner, rpc.KindBot, rpc.KindAccount, rpc.KindVisitor, rpc.KindDaemon}
	count := 0
	for file := range protoregistry.GlobalFiles.RangeFiles {
		if !strings.HasPrefix(file.Path(), "bellteam/") {
			continue
		}
		for _, method := range methodsOf(file) {
			count++
			allowed := rpc.Allowed(method)
			if len(allowed) == 0 {
				t.Errorf("%s has no option (allow)", method)
			}
			for _, kind := range allowed {
				if !slices.Contains(known, rpc.Kind(kind)) {
					t.Errorf("%s allows %q, which is no kind of principal", method, kind)
				}
			}
		}
	}
	if count == 0 {
		t.Error("no RPC was found")
	}
}

func methodsOf(file protoreflect.FileDescriptor) (names []string) {
	for i := range file.Services().Len() {
		service := file.Services().Get(i)
		for j := range service.Methods().Len() {
			names = append(names, "/"+string(service.FullName())+"/"+string(service.Methods().Get(j).Name()))
		}
	}
	return names
}

// services answers GetBot with the id of the calling bot, and panics in its other two methods.
type services struct {
	pb.UnimplementedBotServiceServer
	pb.UnimplementedChangeServiceServer
}

func (services) GetBot(ctx context.Context, _ *pb.GetBotRequest) (*pb.GetBotResponse, error) {
	return &pb.GetBotResponse{Bot: &pb.Bot{Id: rpc.PrincipalOf(ctx).BotID}}, nil
}

func (services) ListBots(context.Context, *pb.ListBotsRequest) (*pb.ListBotsResponse, error) {
	panic("in a unary call")
}

func (services) Watch(*pb.WatchRequest, grpc.ServerStreamingServer[pb.WatchResponse]) error {
	panic("in a stream")
}

func serve(t *testing.T) *grpc.ClientConn {
	root := testenv.SocketRoot(t)
	listener, err := net.Listen("unix", root.Socket("test"))
	expect.NoError(t, err)
	server := rpc.NewServer(root)
	pb.RegisterBotServiceServer(server, services{})
	pb.RegisterChangeServiceServer(server, services{})
	go server.Serve(listener) //nolint:errcheck // It ends with Drain.
	t.Cleanup(server.Drain)
	conn := rpc.Dial(root, "test")
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func watch(ctx context.Context, conn grpc.ClientConnInterface) error {
	stream, err := pb.NewChangeServiceClient(conn).Watch(ctx, new(pb.WatchRequest))
	if err == nil {
		_, err = stream.Recv()
	}
	return err
}

func TestACallInNobodysNameIsRefused(t *testing.T) {
	conn := serve(t)
	for _, principal := range []rpc.Principal{{}, {BotID: "mio"}, rpc.Bot("", ""), {Kind: rpc.KindOwner, AccountID: "ana"}, {Kind: "root"}} {
		ctx := rpc.WithPrincipal(t.Context(), principal)
		_, err := pb.NewBotServiceClient(conn).GetBot(ctx, new(pb.GetBotRequest))
		if streamErr := watch(ctx, conn); !fault.Is(err, rpc.CodeNotAllowed) || !fault.Is(streamErr, rpc.CodeNotAllowed) {
			t.Errorf("%+v got %v and %v", principal, err, streamErr)
		}
	}
}

func TestThePrincipalFollowsACallUnlessADaemonAsksInItsOwnName(t *testing.T) {
	conn, ctx := serve(t), rpc.WithPrincipal(t.Context(), rpc.Bot("mio", "mio"))
	passedOn, err := pb.NewBotServiceClient(conn).GetBot(ctx, new(pb.GetBotRequest))
	own, ownErr := pb.NewBotServiceClient(rpc.AsDaemon(conn)).GetBot(ctx, new(pb.GetBotRequest))
	expect.NoError(t, err, ownErr)
	expect.Equal(t, "the callers", []string{passedOn.GetBot().GetId(), own.GetBot().GetId()}, []string{"mio", ""})
}

func TestAPanicFailsOnlyItsOwnCall(t *testing.T) {
	conn, ctx := serve(t), rpc.WithPrincipal(t.Context(), rpc.Owner)
	_, err := pb.NewBotServiceClient(conn).ListBots(ctx, new(pb.ListBotsRequest))
	if streamErr := watch(ctx, conn); !fault.Is(err, "INTERNAL_ERROR") || !fault.Is(streamErr, "INTERNAL_ERROR") {
		t.Errorf("got %v and %v", err, streamErr)
	}
	_, err = pb.NewBotServiceClient(conn).GetBot(ctx, new(pb.GetBotRequest))
	expect.NoError(t, err)
}
