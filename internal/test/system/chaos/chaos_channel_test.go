package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	pb "bellteam/proto/bellteam/v1"
)

// channels has a bot write to the owner again and again. A real ntfy must get each text, or a summary after it.
func channels(c *chaos) (check func()) {
	ntfy, bot := systest.StartNtfy(c.t), c.s.CreateBot("Crier", "claude")
	c.s.Do("POST /api/channels", systest.Object{"url": ntfy.URL("chaos"), "withText": true}).Has(201)
	conn := rpc.Dial(layout.Root(c.s.Root), daemon.Deliverd)
	c.t.Cleanup(func() { _ = conn.Close() })

	var seen []systest.NtfyMessage
	c.repeat(func(n int, random *rand.Rand) error {
		time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		ctx, before, words := systest.Context(c.t), len(seen), fmt.Sprint("cry ", n)
		_, err := pb.NewMessageServiceClient(conn).SendMessage(rpc.WithPrincipal(ctx, rpc.Bot(bot.ID, bot.ID)),
			&pb.SendMessageRequest{Target: "user", Message: words})
		tells := func(m systest.NtfyMessage) bool {
			return m.Message == words || strings.HasPrefix(m.Message, "There is news")
		}
		for ; err == nil && !slices.ContainsFunc(seen[before:], tells); seen, err = ntfy.Messages("chaos") {
			if time.Sleep(50 * time.Millisecond); ctx.Err() != nil {
				return fmt.Errorf("%q never reached the channel", words)
			}
		}
		return err
	})

	return func() {
		all, err := ntfy.Messages("chaos")
		expect.NoError(c.t, err)
		cries := slices.DeleteFunc(all, func(m systest.NtfyMessage) bool { return !strings.HasPrefix(m.Message, "cry ") })
		distinct := map[string]bool{}
		for _, cry := range cries {
			distinct[cry.Message] = true
		}
		// A kill can repeat the one burst that it cut short.
		repeated, kills := len(cries)-len(distinct), c.s.Daemon(daemon.Notifyd).Restarts
		c.t.Logf("%d texts reached the channel, of which %d were repeats after %d kills of notifyd", len(cries), repeated, kills)
		if repeated > 5*kills {
			c.t.Error("too many notifications were repeated")
		}
		c.s.Get("/api/channels").Is(`{"channels":[{"problem":"<absent>"}]}`)
	}
}
