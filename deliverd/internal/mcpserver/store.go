package mcpserver

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const codeNotFound = "MCP_SERVER_NOT_FOUND"

// A key names one server of one bot.
type key struct{ botID, name string }

// A server is a stored row.
type server struct {
	key
	definition *pb.McpDefinition
	// offer is from the last time that it was connected, and empty before the first.
	offer *pb.McpOffer
	// problem is empty while all is well.
	problem string
}

func readServers(ctx context.Context, db sqlite.Querier, condition string, args ...any) ([]server, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (server, error) {
		s := server{definition: new(pb.McpDefinition), offer: new(pb.McpOffer)}
		err := rows.Scan(&s.botID, &s.name, sqlite.Proto{Message: s.definition}, sqlite.Proto{Message: s.offer}, &s.problem)
		return s, err
	}, `SELECT bot_id, name, definition, offer, problem FROM mcp_servers WHERE `+condition+` ORDER BY name`, args...)
}

func serversOf(ctx context.Context, db sqlite.Querier, botID string) ([]server, error) {
	return readServers(ctx, db, `bot_id = ?`, botID)
}

func get(ctx context.Context, db sqlite.Querier, k key) (server, error) {
	found, err := readServers(ctx, db, `bot_id = ? AND name = ?`, k.botID, k.name)
	if err == nil && len(found) == 0 {
		err = fault.NotFound(codeNotFound, "The bot has no MCP server %.100q. It may have been removed.", k.name)
	}
	return sqlite.First(found, err)
}

func save(ctx context.Context, tx *changelog.Tx, s server) error {
	tx.Changed(pb.ChangeKind_CHANGE_KIND_BOTS, s.botID)
	return tx.Exec(ctx, `INSERT OR REPLACE INTO mcp_servers (bot_id, name, definition, offer, problem) VALUES (?, ?, ?, ?, ?)`,
		s.botID, s.name, sqlite.Proto{Message: s.definition}, sqlite.Proto{Message: s.offer}, s.problem)
}

func remove(ctx context.Context, tx *changelog.Tx, k key) (removed bool, err error) {
	tx.Changed(pb.ChangeKind_CHANGE_KIND_BOTS, k.botID)
	return sqlite.Changed(tx.ExecContext(ctx, `DELETE FROM mcp_servers WHERE bot_id = ? AND name = ?`, k.botID, k.name))
}

// ForLaunch gives those of a bot's servers whose tools are known, without the URLs at which a CLI finds them.
func ForLaunch(ctx context.Context, db sqlite.Querier, botID string) (servers []*pb.McpServer, err error) {
	stored, err := readServers(ctx, db, `bot_id = ? AND length(offer) > 0`, botID)
	for _, one := range stored {
		server := &pb.McpServer{Name: one.name}
		for _, values := range []map[string]string{one.definition.GetEnv(), one.definition.GetHeaders()} {
			for _, name := range slices.Sorted(maps.Keys(values)) {
				server.Values = append(server.Values, name+"="+values[name])
			}
		}
		servers = append(servers, server)
	}
	return servers, err
}

// HasAny reports whether a bot has a server, working or not.
func HasAny(ctx context.Context, db sqlite.Querier, botID string) (bool, error) {
	return sqlite.One[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM mcp_servers WHERE bot_id = ?)`, botID)
}
