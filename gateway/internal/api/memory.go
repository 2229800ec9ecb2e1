package api

import (
	"context"
	"net/http"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "bellteam/proto/bellteam/v1"
)

func (a *api) memoryRoutes() []route {
	memory, knowledge := pb.NewMemoryServiceClient(a.Deliverd), pb.NewKnowledgeServiceClient(a.Deliverd)
	scope := query("scope", "personal unless given.")
	one, search, page := []param{scope}, []param{query("query", "Words that must all match."), scope}, []param{scope, query("offset", "How many to skip.")}
	return []route{
		{pattern: "GET /api/bots/{botId}/memory", summary: "Search a bot's memories, or the shared ones.", handler: call(memory.RecallMemory), params: search},
		{pattern: "POST /api/bots/{botId}/memory", summary: "Save a memory.", handler: part(memory.Remember, (*pb.RememberResponse).GetMemory), status: http.StatusCreated},
		{pattern: "GET /api/bots/{botId}/memory/entries", summary: "List memories, newest first, 20 at a time.", handler: call(memory.ListMemories), params: page},
		{
			pattern: "POST /api/bots/{botId}/memory/consolidate-growth", summary: "Merge memories into one of the kind growth.",
			handler: part(memory.ConsolidateGrowth, (*pb.ConsolidateGrowthResponse).GetMemory),
		},
		{
			pattern: "GET /api/bots/{botId}/memory/candidates", summary: "List the finished turns that wait to be sorted, oldest first.",
			handler: call(memory.ListMemoryCandidates), params: []param{query("limit", "20 unless given, and at most 100.")},
		},
		{pattern: "POST /api/bots/{botId}/memory/candidates/{candidateId}/organize", summary: "Close a candidate with the memories that it gives.", handler: call(memory.OrganizeMemoryCandidate)},
		{pattern: "POST /api/bots/{botId}/memory/candidates/{candidateId}/dismiss", summary: "Close a candidate and keep nothing.", handler: call(memory.DismissMemoryCandidate)},
		{pattern: "PATCH /api/bots/{botId}/memory/{memoryId=id}", summary: "Replace a memory with a revision, which has a new id.", handler: part(memory.ReviseMemory, (*pb.ReviseMemoryResponse).GetMemory)},
		{pattern: "POST /api/bots/{botId}/memory/{memoryId=id}/pin", summary: "Pin or unpin a memory.", handler: part(memory.PinMemory, (*pb.PinMemoryResponse).GetMemory)},
		{pattern: "DELETE /api/bots/{botId}/memory/{memoryId=id}", summary: "Delete a memory and its earlier revisions.", handler: call(memory.DeleteMemory), params: one, status: http.StatusNoContent},

		{pattern: "GET /api/bots/{botId}/knowledge", summary: "Search a bot's notes, or the shared ones.", handler: call(knowledge.SearchKnowledge), params: search},
		{
			pattern: "POST /api/bots/{botId}/knowledge", summary: "Save a note.",
			handler: part(knowledge.RecordKnowledge, (*pb.RecordKnowledgeResponse).GetKnowledge), status: http.StatusCreated,
		},
		{pattern: "GET /api/bots/{botId}/knowledge/entries", summary: "List notes, newest first, 20 at a time.", handler: call(knowledge.ListKnowledge), params: page},
		{pattern: "GET /api/bots/{botId}/knowledge/entries/{noteId=id}", summary: "Read a note.", handler: call(knowledge.GetKnowledge), params: one},
		{pattern: "PUT /api/bots/{botId}/knowledge/entries/{noteId=id}", summary: "Replace a note's title and text.", handler: call(knowledge.CorrectKnowledge), status: http.StatusNoContent},
		{pattern: "DELETE /api/bots/{botId}/knowledge/entries/{noteId=id}", summary: "Delete a note.", handler: call(knowledge.DeleteKnowledge), params: one, status: http.StatusNoContent},
	}
}

// part binds a route to an RPC, and answers with one part of its response.
func part[Request, Response, Part proto.Message](rpc func(context.Context, Request, ...grpc.CallOption) (Response, error), of func(Response) Part) handler {
	return reply(func(r *http.Request, request Request) (Part, error) {
		response, err := rpc(r.Context(), request)
		return of(response), err
	})
}
