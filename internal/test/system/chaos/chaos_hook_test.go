package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"

	"bellteam/internal/test/systest"
)

// hooks keeps events coming for a bot and for a room, and sends some of them twice. Each that was
// acknowledged must be in one message, in the order in which they came.
func hooks(c *chaos) (check func()) {
	bot := c.s.CreateBot("Porter", "claude")
	room := c.s.CreateRoom("Alarms", []*systest.Bot{bot})
	holders, sent := []string{bot.Path, room.Path}, make([][]string, 2)
	for i, holder := range holders {
		hook := c.s.AddHook(holder, systest.Object{"name": "Sensor", "prompt": "Note it.", "windowSeconds": 1, "turnsPerHour": 3600})
		c.repeat(func(n int, random *rand.Rand) error {
			time.Sleep(time.Duration(450+random.IntN(200)) * time.Millisecond) // It stays below the limit of a minute.
			reading := fmt.Sprintf("reading-%d-%d", i, n)
			sent[i] = append(sent[i], reading)
			for range 1 + random.IntN(2) {
				if err := c.call("POST "+hook.URL, reading, systest.Object{"is": reading}, new(any)); err != nil {
					return err
				}
			}
			return nil
		})
	}

	return func() {
		readings := regexp.MustCompile(`reading-\d+-\d+`)
		isDirect := c.s.Get(bot.Path).Text("bot.driver") == "direct"
		for i, holder := range holders {
			systest.Eventually(c.t, func() error { return c.s.Get(holder + "/hooks").Fits(`{"hooks":[{"waiting":0}]}`) })
			var export struct {
				Messages []struct{ Quote struct{ Text string } }
			}
			c.s.Get(holder + "/export").Decode(&export)
			var carried []string
			for _, item := range export.Messages {
				carried = append(carried, readings.FindAllString(item.Quote.Text, -1)...)
			}
			if !slices.Equal(carried, sent[i]) {
				c.t.Errorf("%s got the events\n%v\nof\n%v", holder, carried, sent[i])
			}
			for _, event := range c.s.Get(holder + "/hooks/Sensor/events?limit=500").List("events") {
				inDoubt := !isDirect && event.Fits(`{"reason":"DELIVERY_UNCERTAIN"}`) == nil
				if event.Fits(`{"status":"delivered"}`) != nil && event.Fits(`{"reason":"HOOK_REPEAT"}`) != nil && !inDoubt {
					c.t.Errorf("the history of %s has %s", holder, event.Raw)
				}
			}
			c.t.Logf("%s: %d events", holder, len(carried))
		}
		if !isDirect {
			return
		}
		bot.Ask("what has the sensor said?")
		heard := readings.FindAllString(c.s.AwaitRequest("what has the sensor said?").Transcript(), -1)
		if want := slices.Sorted(slices.Values(slices.Concat(sent...))); !slices.Equal(slices.Sorted(slices.Values(heard)), want) {
			c.t.Errorf("the model heard\n%v\nof\n%v", heard, want)
		}
	}
}
