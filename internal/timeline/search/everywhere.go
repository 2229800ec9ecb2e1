package search

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

const (
	defaultPage = 20
	maxPage     = 100
)

// Everywhere is the daemons that keep messages. As a client of SearchService, it merges their answers.
type Everywhere []grpc.ClientConnInterface

// Search gives one page, newest first. Its cursor joins the place that was reached in each daemon's index.
func (daemons Everywhere) Search(ctx context.Context, request *pb.SearchRequest, _ ...grpc.CallOption) (*pb.SearchResponse, error) {
	limit := int32(defaultPage)
	if request.Limit != nil {
		limit = min(max(request.GetLimit(), 1), maxPage)
	}
	if in := request.GetIn(); in != "" && !layout.IsID(in) {
		return nil, fault.Invalid("SEARCH_SCOPE_INVALID", "in must be the id of a bot or a room.")
	}
	places, err := parseCursor(request.GetCursor(), len(daemons))
	if err != nil {
		return nil, err
	}

	answers, failures := make([]*pb.SearchResponse, len(daemons)), make([]error, len(daemons))
	var asking sync.WaitGroup
	for i, daemon := range daemons {
		asking.Go(func() {
			// One hit more than a page tells whether there is another.
			answers[i], failures[i] = pb.NewSearchServiceClient(daemon).Search(ctx,
				&pb.SearchRequest{Q: request.GetQ(), In: request.GetIn(), Limit: new(limit + 1), Below: places[i]})
		})
	}
	asking.Wait()
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return merge(answers, places, int(limit)), nil
}

func merge(answers []*pb.SearchResponse, places []int64, limit int) *pb.SearchResponse {
	page := new(pb.SearchResponse)
	for _, answer := range answers {
		page.Indexing = page.GetIndexing() || answer.GetIndexing()
	}
	for i := newest(answers); i >= 0; i = newest(answers) {
		if len(page.GetItems()) == limit {
			page.Next = formatCursor(places)
			break
		}
		hit := answers[i].GetItems()[0]
		page.Items, answers[i].Items, places[i] = append(page.Items, hit), answers[i].GetItems()[1:], hit.GetPlace()
	}
	return page
}

// newest gives the answer whose first hit is the newest, or -1 when none has one left.
func newest(answers []*pb.SearchResponse) int {
	firstAt := func(i int) time.Time { return answers[i].GetItems()[0].GetAt().AsTime() }
	best := -1
	for i, answer := range answers {
		if len(answer.GetItems()) > 0 && (best < 0 || firstAt(i).After(firstAt(best))) {
			best = i
		}
	}
	return best
}

func formatCursor(places []int64) string {
	parts := make([]string, len(places))
	for i, place := range places {
		parts[i] = strconv.FormatInt(place, 36)
	}
	return strings.Join(parts, ".")
}

func parseCursor(cursor string, count int) ([]int64, error) {
	places := make([]int64, count)
	if cursor == "" {
		return places, nil
	}
	for i, part := range strings.SplitN(cursor, ".", count) {
		places[i], _ = strconv.ParseInt(part, 36, 64) // The comparison below catches a bad part.
	}
	if formatCursor(places) != cursor {
		return nil, fault.Invalid("SEARCH_CURSOR_INVALID", "cursor must be the next of an earlier page.")
	}
	return places, nil
}
