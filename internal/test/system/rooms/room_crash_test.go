package rooms_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/daemon"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/jevtest"
	"bellteam/internal/test/systest"
	pb "bellteam/proto/bellteam/v1"
)

// The chaos test kills at random moments. This one kills when a schedule's post is routed and no member has it.
func TestAKillInMidFanOutLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	s, jev := startWithJev(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio, ren}, systest.Object{"representativeId": ren.ID})
	roomd := rpc.Dial(layout.Root(s.Root), daemon.Roomd)
	defer roomd.Close()

	for _, victim := range []string{daemon.Roomd, daemon.Deliverd} {
		deliverd, pid := s.Daemon(daemon.Deliverd).PID, s.Daemon(victim).PID
		jev.Set(func(w http.ResponseWriter, r jevtest.Request) {
			_ = syscall.Kill(deliverd, syscall.SIGSTOP) // The post is stored, and can go no further.
			jevtest.Judge(1, mio.ID)(w, r)
		})
		sent := make(chan error, 1)
		go func() {
			_, err := pb.NewPostServiceClient(rpc.AsDaemon(roomd)).SendPost(t.Context(), &pb.SendPostRequest{
				RoomId: room.ID, Message: victim, IdempotencyKey: victim, Schedule: &pb.ScheduleMark{Id: "s1", Name: "Morning"},
			})
			sent <- err
		}()
		systest.Eventually(t, func() error {
			return s.Get(room.Path+"/messages?limit=1").Fits(`{"items":[{"kind":"schedule", "message":%q, "sender":{"id":"scheduler"},
				"schedule":{"id":"s1", "name":"Morning"}, "routing":{"status":"ready"}}]}`, victim)
		})
		jev.Set(jevtest.Judge(0, mio.ID))
		systest.Kill(t, pid)
		if victim != daemon.Deliverd {
			_ = syscall.Kill(deliverd, syscall.SIGCONT)
		}
		if err := <-sent; err != nil {
			t.Fatalf("the post failed when %s died: %v", victim, err)
		}
		room.AwaitQuiet()
	}

	room.ChatIs("Schedule: roomd", "Mio: echo: roomd", "Schedule: deliverd", "Mio: echo: deliverd")
	systest.HeardInOrder(t, s.AwaitRequest("deliverd"), "roomd", "deliverd")
	ren.Ask("What did I miss?")
	request := s.AwaitRequest("What did I miss?")
	systest.HeardInOrder(t, request, "roomd", "echo: roomd", "deliverd", "echo: deliverd")
	if !strings.Contains(request.Input, `schedule="Morning"`) || strings.Contains(request.Input, "set_by") {
		t.Errorf("the post is not marked as the representative's schedule:\n%s", request.Input)
	}
}
