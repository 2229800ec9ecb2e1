package tools

import pb "bellteam/proto/bellteam/v1"

func (t *tools) memoryTools() []tool {
	memory, knowledge := pb.NewMemoryServiceClient(t.Deliverd), pb.NewKnowledgeServiceClient(t.Deliverd)
	id, content, candidate := required("id", ""), required("content", ""), required("candidateId", "")
	kind, scope, importance := optional("kind", ""), optional("scope", ""), optional("importance", "1-10")
	search := []arg{required("query", "Keywords; all must match"), scope}
	return []tool{
		{name: "remember", description: "Save one fact to long-term memory.", self: true, args: []arg{content, kind, scope, importance}, handler: call(memory.Remember)},
		{name: "recall_memory", description: "Search memories in one scope.", self: true, paged: "items", args: search, handler: call(memory.RecallMemory)},
		{name: "revise_memory", description: "Replace a memory; it gets a new id.", self: true, args: []arg{id, content, kind, scope, importance}, handler: call(memory.ReviseMemory)},
		{
			name: "pin_memory", description: "Rank a memory higher and keep it through consolidation.", self: true,
			args: []arg{id, optional("pinned", "Default true"), scope}, handler: call(memory.PinMemory),
		},
		{
			name: "consolidate_growth", description: "Merge memories into one lesson. Unpinned ones are retired.", self: true,
			args: []arg{required("memoryIds", ""), content, scope, importance}, handler: call(memory.ConsolidateGrowth),
		},
		{
			name: "list_memory_candidates", description: "List your finished turns not yet organized or dismissed, oldest first.", self: true, paged: "items",
			args: []arg{optional("limit", "")}, handler: call(memory.ListMemoryCandidates),
		},
		{
			name: "organize_memory_candidate", description: "Close a candidate, saving memories from it.", self: true,
			args: []arg{candidate, required("memories", "")}, handler: call(memory.OrganizeMemoryCandidate),
		},
		{name: "dismiss_memory_candidate", description: "Close a candidate, saving nothing.", self: true, args: []arg{candidate}, handler: call(memory.DismissMemoryCandidate)},
		{
			name: "record_knowledge", description: "Save a Markdown note.", self: true,
			args:    []arg{required("title", ""), content, optional("source", ""), optional("tags", ""), optional("confidence", ""), scope},
			handler: call(knowledge.RecordKnowledge),
		},
		{name: "search_knowledge", description: "Search notes in one scope. Read a hit's path for all of it.", self: true, paged: "items", args: search, handler: call(knowledge.SearchKnowledge)},
	}
}
