package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"bellteam/internal/test/systest"
)

type chaosItem struct {
	ID, Kind, Direction, Message, Delivery, Reason string
	Answers                                        []string
}

// conversations keeps a bot on each CLI answering the owner, taking messages in mid turn, and
// writing to the other.
func conversations(c *chaos) func() {
	var bots []*systest.Bot
	for _, harness := range systest.Harnesses {
		bots = append(bots, c.s.CreateBot("Busy "+harness, harness))
	}
	accepted := make([]map[string]string, len(bots)) // For each bot, the texts by delivery id.
	for i, bot := range bots {
		accepted[i] = map[string]string{}
		other := bots[(i+1)%len(bots)]
		c.repeat(func(n int, random *rand.Rand) error {
			for part := range 1 + random.IntN(2) {
				key := fmt.Sprintf("%s-%d-%d", bot.ID, n, part)
				text := key + []string{
					"",
					" [[say slowly]] [[sleep 0.1]] [[say done]]",
					fmt.Sprintf(` [[tool sendmessage {"target":%q,"message":"passing on %s"}]]`, other.ID, key),
				}[random.IntN(3)]
				var receipt struct {
					ID string `json:"delivery_id"`
				}
				if err := c.call("POST "+bot.Path+"/messages", key, systest.Object{"message": text}, &receipt); isUncertain(err) {
					receipt.ID = text // The chat has it as failed, under an id that nobody was told.
				} else if err != nil {
					return err
				}
				accepted[i][receipt.ID] = text
			}
			var queue struct{ Items []chaosItem }
			return c.await(bot.Path+"/queue", &queue, func() bool { return len(queue.Items) == 0 })
		})
	}

	return func() {
		systest.Eventually(c.t, func() error { return c.s.Get("/api/queue").Fits(`{"items":[]}`) })
		heard := c.timesHeard()
		for i, bot := range bots {
			checkConversation(c, bot, accepted[i], heard)
		}
	}
}

// isUncertain is true for a send that was cut off where its driver cannot tell what was typed.
func isUncertain(err error) bool {
	return err != nil && strings.Contains(err.Error(), "DELIVERY_UNCERTAIN")
}

func checkConversation(c *chaos, bot *systest.Bot, accepted map[string]string, heard map[string]int) {
	var export struct{ Messages []chaosItem }
	c.s.Get(bot.Path + "/export").Decode(&export)
	answers, shown := map[string]int{}, map[string]int{}
	for _, item := range export.Messages {
		for _, id := range item.Answers {
			answers[id]++
		}
	}
	var fromOwner, fromBots, failed int
	for _, item := range export.Messages {
		switch item.Direction {
		case "outgoing":
			if fromOwner++; accepted[item.ID] != item.Message && (item.Delivery != "failed" || accepted[item.Message] == "") {
				c.t.Errorf("the chat has %q, which was not accepted under the id %s", item.Message, item.ID)
			}
		case "received":
			fromBots++
		default:
			continue
		}
		wantAnswers := 1
		switch shown[item.Message]++; {
		case shown[item.Message] > 1 || heard[item.Message] > 1:
			c.t.Errorf("%q is in the chat %d times, and reached the model %d times", item.Message, shown[item.Message], heard[item.Message])
		case item.Delivery == "failed" && item.Reason != "":
			failed, wantAnswers = failed+1, 0
			// Only the direct driver can tell what a seat has had, so only it must fail nothing.
			if c.s.Get(bot.Path).Text("bot.driver") == "direct" {
				c.t.Errorf("%q failed with %s", item.Message, item.Reason)
			}
		case item.Delivery != "delivered" || heard[item.Message] == 0:
			c.t.Errorf("%q is %s, and reached the model %d times", item.Message, item.Delivery, heard[item.Message])
		}
		if answers[item.ID] != wantAnswers {
			c.t.Errorf("%q has %d answers, want %d", item.Message, answers[item.ID], wantAnswers)
		}
	}
	if fromOwner != len(accepted) || fromOwner == 0 {
		c.t.Errorf("%d messages were accepted, and the chat has %d", len(accepted), fromOwner)
	}
	c.t.Logf("%s: %d messages from the owner and %d from a bot, of which %d failed", bot.Harness, fromOwner, fromBots, failed)
}
