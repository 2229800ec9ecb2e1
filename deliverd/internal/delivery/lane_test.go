package delivery

import (
	"testing"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/schema"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
)

func TestTheLanesOfABotThatIsGoneEnd(t *testing.T) {
	root := layout.Root(t.TempDir())
	log, err := changelog.Open(t.Context(), root.Path("deliverd.db"), schema.Migrations, func(bool) {})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	d := &Dispatcher{Log: log, Bots: &bot.Store{Root: root, Log: log}}
	d.setLife(t.Context())

	d.Wake("bot-gone")
	d.WakeSeat("bot-gone", "seat-1")
	d.running.Wait()
	if len(d.lanes) > 0 {
		t.Errorf("the lanes %v are left", d.lanes)
	}
}
