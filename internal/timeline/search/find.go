package search

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"strings"

	"bellteam/internal/rpc"
	"bellteam/internal/store/fts"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/timeline/speaker"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const excerptWidth = 160

// Search gives as many hits as the request's limit, which Everywhere has set.
func (x *Index) Search(ctx context.Context, request *pb.SearchRequest) (*pb.SearchResponse, error) {
	query, err := fts.Parse(request.GetQ())
	if err != nil {
		return nil, err
	}
	scope, err := x.scope(ctx, request.GetIn())
	if err != nil {
		return nil, err
	}
	found := new(pb.SearchResponse)
	err = x.use(ctx, func(db *sql.DB) (err error) {
		// One batch is enough for all but a rebuild, so that a message is found as soon as it is stored.
		if found.Indexing, err = x.advance(ctx, db); err == nil {
			found.Items, err = x.find(ctx, db, query, scope, request)
		}
		return err
	})
	if found.GetIndexing() {
		wait.Nudge(x.behind)
	}
	return found, err
}

// scope gives the end of a MATCH expression that keeps to what the caller may see, within in if that is set.
func (x *Index) scope(ctx context.Context, in string) (scope string, err error) {
	if in != "" {
		scope = " AND " + anyOf([]string{in})
	}
	if rpc.PrincipalOf(ctx).IsBot() {
		own, err := x.history.OpenTo(ctx)
		return scope + " AND " + anyOf(own), err
	}
	deleted, err := x.history.inTrash(ctx)
	if len(deleted) > 0 {
		scope += " NOT " + anyOf(deleted)
	}
	return scope, err
}

// anyOf matches the messages of these conversations. The bare hyphen is no conversation's tag.
func anyOf(conversations []string) string {
	tags := []string{"-"}
	for _, id := range conversations {
		tags = append(tags, strings.ReplaceAll(tag(id), `"`, `""`))
	}
	return `("` + strings.Join(tags, `" OR "`) + `")`
}

func (x *Index) find(
	ctx context.Context, db *sql.DB, query fts.Query, scope string, request *pb.SearchRequest,
) (hits []*pb.SearchHit, err error) {
	rows, err := db.QueryContext(ctx, `SELECT rowid FROM words WHERE words MATCH ? AND rowid < ? ORDER BY rowid DESC`,
		"("+query.Match()+")"+scope, cmp.Or(request.GetBelow(), math.MaxInt64))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for len(hits) < int(request.GetLimit()) && rows.Next() {
		place, err := sqlite.Column[int64](rows)
		if err != nil {
			return nil, err
		}
		m, err := x.history.at(ctx, positionOf(place))
		if err != nil {
			return nil, err
		}
		// A message between two bots is in both their chats, and is one hit.
		if twin := slices.IndexFunc(hits, func(hit *pb.SearchHit) bool { return hit.GetMessageId() == m.GetId() }); twin >= 0 {
			hits[twin].Place = place
		} else if m.Item != nil {
			hits = append(hits, x.hit(m, query))
		}
	}
	return hits, rows.Err()
}

func (x *Index) hit(m message, query fts.Query) *pb.SearchHit {
	hit := &pb.SearchHit{
		Kind: x.history.name(), Id: m.conversation, MessageId: m.GetId(), At: m.GetAt(), Place: m.place(),
		Excerpt: query.Excerpt(m.words(), excerptWidth), From: m.conversation,
	}
	switch sender := cmp.Or(m.GetSender(), m.GetSentBy()); {
	case sender.GetId() == speaker.Owner, sender == nil && m.GetDirection() == pb.Direction_DIRECTION_OUTGOING:
		hit.From = speaker.Owner
	case sender != nil:
		hit.From, hit.FromName = sender.GetId(), sender.GetName()
	case m.GetDirection() == pb.Direction_DIRECTION_RECEIVED:
		hit.From, hit.FromName = m.GetPeer(), m.GetPeerName()
	}
	return hit
}
