package server_test

import (
	"testing"

	"google.golang.org/protobuf/types/known/emptypb"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/systest"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
)

func TestADaemonKeepsTheOwnersMethodsFromEveryoneElse(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	owners := map[string][]string{
		daemon.Supervisor: {pb.SupervisorService_RestartDaemon_FullMethodName},
		daemon.Deliverd:   {pb.CardService_AnswerCard_FullMethodName, pb.BotService_SetBotGrants_FullMethodName},
		daemon.Roomd:      {gp.AccountService_CreateKey_FullMethodName, pb.RoomService_RestoreRoom_FullMethodName},
		daemon.Schedulerd: {pb.ScheduleService_RunSchedule_FullMethodName},
		daemon.Notifyd:    {pb.DeviceService_RegisterDevice_FullMethodName},
	}
	for name, methods := range owners {
		conn := rpc.Dial(layout.Root(s.Root), name)
		defer conn.Close()
		for _, method := range methods {
			for _, principal := range []rpc.Principal{{}, rpc.Visitor, rpc.Account("ana"), rpc.Bot(mio.ID, mio.ID)} {
				err := conn.Invoke(rpc.WithPrincipal(t.Context(), principal), method, new(emptypb.Empty), new(emptypb.Empty))
				if !fault.Is(err, rpc.CodeNotAllowed) {
					t.Errorf("%s gave %+v %v", method, principal, err)
				}
			}
		}
	}
}
