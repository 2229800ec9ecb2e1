package delivery

import (
	"path/filepath"
	"testing"

	"bellteam/deliverd/internal/schema"
	"bellteam/internal/store/changelog"
)

func TestTheNightEndsOnlyTheLongConversationsOfBotsWithNothingToDo(t *testing.T) {
	log, err := changelog.Open(t.Context(), filepath.Join(t.TempDir(), "deliverd.db"), schema.Migrations, func(bool) {})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	write := func(statement string, args ...any) {
		t.Helper()
		err := log.Write(t.Context(), func(tx *changelog.Tx) error {
			_, err := tx.ExecContext(t.Context(), statement, args...)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}

	const running = `state = 'idle'`
	seats := map[string]struct {
		state                string
		turns, earlierTurns  int
		hasMessage           bool
		restarted, forgotten bool
	}{
		"worn":           {state: running, turns: 20, restarted: true},
		"short":          {state: running, turns: 19, earlierTurns: 40},
		"working":        {state: `state = 'working'`, turns: 20},
		"waiting":        {state: running, turns: 20, hasMessage: true},
		"launching":      {state: `state = 'launching'`, turns: 20},
		"closed-worn":    {state: `state = 'closed'`, turns: 20, forgotten: true},
		"closed-short":   {state: `state = 'closed'`, turns: 19},
		"closed-waiting": {state: `state = 'closed'`, turns: 20, hasMessage: true},
	}
	for id, seat := range seats {
		write(`INSERT INTO seats (id, bot_id, conversation_id) VALUES (?1, ?1, 'current')`, id)
		write(`UPDATE seats SET `+seat.state+` WHERE id = ?`, id)
		for conversation, count := range map[string]int{"current": seat.turns, "earlier": seat.earlierTurns} {
			write(`WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < ?3)
				INSERT INTO turns (id, bot_id, seat_id, harness, conversation_id, cause, started_at, ended_at,
					failure_code, input_tokens, cached_input_tokens, output_tokens, cost_usd)
				SELECT ?1 || ?2 || n, ?1, ?1, 'claude', ?2, '', 0, 0, '', 0, 0, 0, 0 FROM counted WHERE n <= ?3`, id, conversation, count)
		}
		write(`INSERT INTO deliveries (id, bot_id, seat_id, chain_id, cause, message_id, room_id, sender_id, state, created_at, ended_at)
			VALUES (?1, ?1, ?1, '', '', '', '', '', '', 0, iif(?2, NULL, 1))`, id, seat.hasMessage)
	}

	if err := (&Dispatcher{Log: log}).RestartLong(t.Context(), 20); err != nil {
		t.Fatal(err)
	}
	for id, want := range seats {
		got, err := readSeat(t.Context(), log, id)
		if err != nil || got.restartWanted != want.restarted || (got.conversationID == "") != want.forgotten {
			t.Errorf("%s: restart wanted %v, conversation %q, error %v", id, got.restartWanted, got.conversationID, err)
		}
	}
}
