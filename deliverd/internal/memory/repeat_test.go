package memory

import (
	"context"
	"os"
	"testing"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/schema"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// twice makes a call again under the same request id, as a client does whose answer was cut off.
func twice[Request any, Response interface{ GetMemory() *pb.SavedMemory }](t *testing.T, call func(context.Context, Request) (Response, error), request Request) (id string) {
	t.Helper()
	ctx := rpc.NewRequest(t.Context())
	for range 2 {
		response, err := call(ctx, request)
		saved := response.GetMemory()
		if err != nil || saved.GetDuplicate() || id != "" && saved.GetId() != id {
			t.Fatalf("got %v, %v after %q", saved, err, id)
		}
		id = saved.GetId()
	}
	return id
}

func TestARepeatedRequestSavesOneMemory(t *testing.T) {
	root := layout.Root(t.TempDir())
	if err := os.MkdirAll(root.Bot("mio"), 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, root.Path("bots", "mio", "bot.json"), `{"name":"Mio","harness":"claude"}`)
	log, err := changelog.Open(t.Context(), root.Database("deliverd"), schema.Migrations, func(bool) {})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	s := New(root, log, &bot.Store{Root: root, Log: log})
	defer s.Close()

	id := twice(t, s.Remember, &pb.RememberRequest{BotId: "mio", Draft: &pb.MemoryDraft{Content: "one"}})
	id = twice(t, s.ReviseMemory, &pb.ReviseMemoryRequest{BotId: "mio", Id: id, Draft: &pb.MemoryDraft{Content: "two"}})
	id = twice(t, s.ConsolidateGrowth, &pb.ConsolidateGrowthRequest{BotId: "mio", MemoryIds: []string{id}, Content: "three"})
	list, err := s.ListMemories(t.Context(), &pb.ListMemoriesRequest{BotId: "mio"})
	if items := list.GetItems(); err != nil || len(items) != 1 || items[0].GetId() != id {
		t.Errorf("the memories are %v, %v; want only %s", items, err, id)
	}
}
