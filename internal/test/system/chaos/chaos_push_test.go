package chaos_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/systest"
	pb "bellteam/proto/bellteam/v1"
)

// pushes has a bot write to the owner again and again. Each message must be pushed, or a summary after it.
func pushes(c *chaos) (check func()) {
	laptop, bot := c.cloud.Browser("laptop"), c.s.CreateBot("Herald", "claude")
	conn := rpc.Dial(layout.Root(c.s.Root), daemon.Deliverd)
	c.t.Cleanup(func() { _ = conn.Close() })
	type shown struct{ ID, Kind string }
	pushedSince := func(start int) (all []shown) {
		for _, push := range c.cloud.Pushes(laptop.To)[start:] {
			all = append(all, shown{})
			_ = json.Unmarshal(push.Payload, &all[len(all)-1]) // Anything else matches nothing.
		}
		return all
	}

	c.repeat(func(_ int, random *rand.Rand) error {
		time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		ctx, before := systest.Context(c.t), len(c.cloud.Pushes(laptop.To))
		sent, err := pb.NewMessageServiceClient(conn).SendMessage(rpc.WithPrincipal(ctx, rpc.Bot(bot.ID, bot.ID)),
			&pb.SendMessageRequest{Target: "user", Message: "news"})
		if err != nil {
			return err
		}
		for id := sent.GetReceipt().GetDeliveryId(); ; time.Sleep(10 * time.Millisecond) {
			if slices.ContainsFunc(pushedSince(before), func(push shown) bool { return push.ID == id || push.Kind == "summary" }) {
				return nil
			} else if ctx.Err() != nil {
				return fmt.Errorf("message %s was never pushed", id)
			}
		}
	})

	return func() {
		all, distinct := pushedSince(0), map[string]bool{}
		for _, push := range all {
			distinct[push.ID] = true
		}
		// A kill can repeat the one burst that it cut short.
		repeated, kills := len(all)-len(distinct), c.s.Daemon(daemon.Notifyd).Restarts
		c.t.Logf("%d pushes, of which %d were repeats after %d kills of notifyd", len(all), repeated, kills)
		if repeated > 5*kills {
			c.t.Error("too many pushes were repeated")
		}
		c.s.Get("/api/notifications/devices").Is(`{"devices":[{"error":"<absent>"}]}`)
	}
}
