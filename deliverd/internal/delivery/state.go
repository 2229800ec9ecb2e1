package delivery

import (
	"context"
	"fmt"
	"time"

	"bellteam/deliverd/internal/bot"
	"bellteam/internal/store/changelog"
)

// seatState is where a seat's CLI stands. What is wanted of it next, such as a restart, is stored beside it.
type seatState string

const (
	// seatClosed has no CLI. It may still have a conversation to resume.
	seatClosed seatState = "closed"
	// seatLaunching has a launch's id, but its CLI may not be there yet, and has been sent nothing.
	seatLaunching seatState = "launching"
	seatIdle      seatState = "idle"
	seatWorking   seatState = "working"
)

// isOnline is the SQL for a seat whose launch has succeeded.
const isOnline = `state IN ('idle', 'working')`

// A move is what takes a seat from one state to the next.
type move string

const (
	launchBegan move = "a launch began"
	cliReady    move = "its CLI was ready"
	turnBegan   move = "a turn began"
	turnEnded   move = "a turn ended"
	cliGone     move = "its CLI was gone"
)

// legalMoves gives the state that follows each move. A CLI can begin a turn by itself, even before its launch
// is saved as ready, and can end a turn whose start it has not reported.
var legalMoves = map[seatState]map[move]seatState{
	seatClosed:    {launchBegan: seatLaunching, cliGone: seatClosed},
	seatLaunching: {cliReady: seatIdle, turnBegan: seatWorking, turnEnded: seatLaunching, cliGone: seatClosed},
	seatIdle:      {cliReady: seatIdle, turnBegan: seatWorking, turnEnded: seatIdle, cliGone: seatClosed},
	seatWorking:   {cliReady: seatWorking, turnBegan: seatWorking, turnEnded: seatIdle, cliGone: seatClosed},
}

// moveSeat saves the state that follows a move. Nothing else changes a seat's state.
func (l *lane) moveSeat(ctx context.Context, tx *changelog.Tx, happened move) error {
	seat, err := readSeat(ctx, tx, l.seatID)
	if err != nil {
		return err
	}
	next, isLegal := legalMoves[seat.state][happened]
	if !isLegal {
		return fmt.Errorf("%s while the seat was %s", happened, seat.state)
	}
	if happened != launchBegan {
		tx.Changed(bot.ChangeKind, l.botID)
	}
	return l.setSeat(ctx, tx, `state = ?1, launch_id = iif(?1 = 'closed', '', launch_id),
		turn_started_at = iif(?1 = 'working', coalesce(turn_started_at, ?2), NULL)`, next, time.Now().UnixMilli())
}
