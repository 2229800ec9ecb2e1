package timeline

import (
	"context"

	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/timeline/search"
	pb "bellteam/proto/bellteam/v1"
)

// History is all the bots' chats, for search. A bot may search only its own.
func History(log *changelog.Log) search.History {
	return search.History{
		Log: log, Kind: pb.ChangeKind_CHANGE_KIND_BOTS, Query: `SELECT sequence AS position, bot_id AS conversation, item FROM items`,
		OpenTo: func(ctx context.Context) ([]string, error) { return []string{rpc.PrincipalOf(ctx).BotID}, nil },
	}
}
