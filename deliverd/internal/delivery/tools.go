package delivery

import (
	"context"
	"log/slog"
	"slices"

	"bellteam/deliverd/internal/notice"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

func toolsTopic(seatID string) string { return "tools/" + seatID }

// ToolsReached says that a seat has made a request to BellTeam's MCP server.
func (d *Dispatcher) ToolsReached(ctx context.Context, seatID string) {
	d.mu.Lock()
	l := d.lanes[seatID]
	d.mu.Unlock()
	if l == nil {
		return
	}
	l.awaitsTools.Store(false)
	// A notice that stays is no reason to refuse the request.
	if err := l.resolveTools(ctx); err != nil {
		slog.Warn("resolve the notice of missing tools", "seat", seatID, "error", err)
	}
}

func (l *lane) resolveTools(ctx context.Context) error {
	if told, err := notice.Code(ctx, l.Log, toolsTopic(l.seatID)); err != nil || told == "" {
		return err
	}
	return l.Log.Write(ctx, func(tx *changelog.Tx) error { return notice.Resolve(ctx, tx, toolsTopic(l.seatID)) })
}

// noteMissingTools tells the owner of a CLI that has finished a turn and never asked for BellTeam's tools.
// It goes by what our server has seen, because an ACP agent does not report a connection that failed.
func (l *lane) noteMissingTools(ctx context.Context, tx *changelog.Tx, turn *pb.TurnEnded, taken []*record) error {
	if turn.GetFailure() != nil || !l.awaitsTools.Load() || slices.ContainsFunc(taken, (*record).isCompaction) {
		return nil
	}
	return notice.Post(ctx, tx, &pb.Notice{
		Topic:  toolsTopic(l.seatID),
		Code:   "BOT_TOOLS_MISSING",
		BotId:  l.botID,
		SeatId: l.seatID,
		Message: "This bot's CLI did not connect to BellTeam's tools, so it cannot write to other bots, answer in rooms or use its memory. " +
			"Check that no proxy or setting of the CLI blocks them, and then restart the bot.",
	})
}
