package delivery

import (
	"path/filepath"
	"testing"

	"bellteam/deliverd/internal/schema"
	"bellteam/internal/store/changelog"
)

func TestASeatTakesOnlyItsLegalMoves(t *testing.T) {
	log, err := changelog.Open(t.Context(), filepath.Join(t.TempDir(), "deliverd.db"), schema.Migrations, func(bool) {})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if err := log.Exec(t.Context(), `INSERT INTO seats (id, bot_id) VALUES ('a', 'a')`); err != nil {
		t.Fatal(err)
	}
	l := &lane{Dispatcher: &Dispatcher{Log: log}, botID: "a", seatID: "a"}
	for i, step := range []struct {
		move    move
		refused bool
		want    seatState
	}{
		{turnBegan, true, seatClosed},
		{cliReady, true, seatClosed},
		{launchBegan, false, seatLaunching},
		{launchBegan, true, seatLaunching},
		{cliReady, false, seatIdle},
		{turnBegan, false, seatWorking},
		{launchBegan, true, seatWorking},
		{turnEnded, false, seatIdle},
		{cliGone, false, seatClosed},
		// A CLI that begins a turn as it starts stays at work.
		{launchBegan, false, seatLaunching},
		{turnBegan, false, seatWorking},
		{cliReady, false, seatWorking},
		{cliGone, false, seatClosed},
	} {
		refusal := log.Write(t.Context(), func(tx *changelog.Tx) error { return l.moveSeat(t.Context(), tx, step.move) })
		seat, err := readSeat(t.Context(), log, "a")
		if err != nil || (refusal != nil) != step.refused || seat.state != step.want {
			t.Fatalf("step %d, %s: the seat is %s, with the errors %v and %v", i, step.move, seat.state, refusal, err)
		}
		if seat.turnStartedAt.Valid != (seat.state == seatWorking) {
			t.Errorf("step %d: a seat that is %s has the turn's start %v", i, seat.state, seat.turnStartedAt)
		}
	}
}
