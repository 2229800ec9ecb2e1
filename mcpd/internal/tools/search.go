package tools

import (
	"context"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/timeline/search"
	pb "bellteam/proto/bellteam/v1"
)

func (t *tools) searchTools() []tool {
	return []tool{{
		name: "search_messages", description: "Search your chat and rooms, newest first.",
		args:    []arg{required("q", "Keywords; all must match"), optional("cursor", "The last page's next")},
		handler: reply(t.searchMessages),
	}}
}

func (t *tools) searchMessages(ctx context.Context, request *pb.SearchRequest) (*pb.SearchResponse, error) {
	found, err := search.Everywhere{t.Deliverd, t.Roomd}.Search(ctx, request)
	for _, hit := range found.GetItems() {
		hit.Excerpt = untrusted.Quote(hit.GetFrom(), hit.GetFromName(), hit.GetExcerpt())
	}
	return found, err
}
