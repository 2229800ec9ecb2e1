package owner

import (
	"net/http"

	"google.golang.org/protobuf/proto"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) memoryRoutes() []route.Route {
	const bot = "/api/bots/{botId}"
	memory, knowledge := pb.NewMemoryServiceClient(a.Deliverd), pb.NewKnowledgeServiceClient(a.Deliverd)
	scope := route.Query("scope", "personal unless given.")
	words, offset := route.Query("query", "Words that must all match."), route.Query("offset", "How many to skip.")
	return []route.Route{
		route.Call("GET "+bot+"/memory", memory.RecallMemory).
			Doc("Search a bot's memories, or the shared ones.").
			Params(words, scope),
		callForPart("POST "+bot+"/memory", memory.Remember, (*pb.RememberResponse).GetMemory).
			Doc("Save a memory.").
			Status(http.StatusCreated),
		route.Call("GET "+bot+"/memory/entries", memory.ListMemories).
			Doc("List memories, newest first, 20 at a time.").
			Params(scope, offset),
		callForPart("POST "+bot+"/memory/consolidate-growth", memory.ConsolidateGrowth, (*pb.ConsolidateGrowthResponse).GetMemory).
			Doc("Merge memories into one of the kind growth."),
		route.Call("GET "+bot+"/memory/candidates", memory.ListMemoryCandidates).
			Doc("List the finished turns that wait to be sorted, oldest first.").
			Query("limit", "20 unless given, and at most 100."),
		route.Call("POST "+bot+"/memory/candidates/{candidateId}/organize", memory.OrganizeMemoryCandidate).
			Doc("Close a candidate with the memories that it gives."),
		route.Call("POST "+bot+"/memory/candidates/{candidateId}/dismiss", memory.DismissMemoryCandidate).
			Doc("Close a candidate and keep nothing."),
		callForPart("PATCH "+bot+"/memory/{memoryId=id}", memory.ReviseMemory, (*pb.ReviseMemoryResponse).GetMemory).
			Doc("Replace a memory with a revision, which has a new id."),
		callForPart("POST "+bot+"/memory/{memoryId=id}/pin", memory.PinMemory, (*pb.PinMemoryResponse).GetMemory).
			Doc("Pin or unpin a memory."),
		route.Call("DELETE "+bot+"/memory/{memoryId=id}", memory.DeleteMemory).
			Doc("Delete a memory and its earlier revisions.").
			Params(scope).
			Status(http.StatusNoContent),

		route.Call("GET "+bot+"/knowledge", knowledge.SearchKnowledge).
			Doc("Search a bot's notes, or the shared ones.").
			Params(words, scope),
		callForPart("POST "+bot+"/knowledge", knowledge.RecordKnowledge, (*pb.RecordKnowledgeResponse).GetKnowledge).
			Doc("Save a note.").
			Status(http.StatusCreated),
		route.Call("GET "+bot+"/knowledge/entries", knowledge.ListKnowledge).
			Doc("List notes, newest first, 20 at a time.").
			Params(scope, offset),
		route.Call("GET "+bot+"/knowledge/entries/{noteId=id}", knowledge.GetKnowledge).
			Doc("Read a note.").
			Params(scope),
		route.Call("PUT "+bot+"/knowledge/entries/{noteId=id}", knowledge.CorrectKnowledge).
			Doc("Replace a note's title and text.").
			Status(http.StatusNoContent),
		route.Call("DELETE "+bot+"/knowledge/entries/{noteId=id}", knowledge.DeleteKnowledge).
			Doc("Delete a note.").
			Params(scope).
			Status(http.StatusNoContent),
	}
}

// callForPart binds a route to an RPC, and answers with one part of its response.
func callForPart[In, Out, Part proto.Message](pattern string, rpc route.RPC[In, Out], part func(Out) Part) route.Route {
	return route.Reply(pattern, func(r *http.Request, request In) (Part, error) {
		response, err := rpc(r.Context(), request)
		return part(response), err
	})
}
