package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"bellteam/internal/test/systest"
)

type chaosPost struct {
	ID, Message, ResponseTo string
	Routing                 struct{ Responders []string }
	Deliveries              []struct {
		Target, Delivery, Reason, ReplyID string
		NoReply                           bool
	}
}

func (p chaosPost) isUnderWay() bool {
	for _, member := range p.Deliveries {
		if member.Delivery == "running" {
			return true
		}
	}
	return false
}

// unanswered lists the responders that have taken the post and have not replied.
func (p chaosPost) unanswered() (botIDs []string) {
	for _, member := range p.Deliveries {
		if slices.Contains(p.Routing.Responders, member.Target) && member.Delivery == "delivered" && member.ReplyID == "" {
			botIDs = append(botIDs, member.Target)
		}
	}
	return botIDs
}

// rooms keeps the owner posting in a room where one or two members answer, and a third only catches up.
func rooms(c *chaos) func() {
	speakers := []*systest.Bot{c.s.CreateBot("Speaker", "claude"), c.s.CreateBot("Second speaker", "codex")}
	silent := c.s.CreateBot("Silent", "claude")
	room := c.s.CreateRoom("Busy", append(speakers, silent))
	accepted := map[string]string{} // The texts by id.
	// A send that ends in doubt may or may not have brought a member its posts.
	inDoubt := map[string]bool{}
	// metMcpdKill has the posts during whose turns mcpd was killed. The call that replies may then fail.
	metMcpdKill := map[string]bool{}

	// The silent member is asked often enough that its backlog is never cut.
	askSilent := func(n int) error {
		text := fmt.Sprintf("%s-%d", silent.ID, n)
		err := c.call("POST "+silent.Path+"/messages", text, systest.Object{"message": text}, new(any))
		if isUncertain(err) {
			inDoubt[silent.ID], err = true, nil
		}
		return err
	}
	c.repeat(func(n int, random *rand.Rand) error {
		text := fmt.Sprintf("%s-%d", room.ID, n)
		targets := [][]*systest.Bot{nil, speakers[:1], speakers[1:], speakers}[random.IntN(4)]
		var receipt struct{ ID string }
		kills := c.mcpdKills.Load()
		if err := c.call("POST "+room.Path+"/messages", text, systest.Object{"message": text, "targets": systest.IDs(targets...)}, &receipt); err != nil {
			return err
		}
		accepted[receipt.ID] = text
		var page struct{ Items []chaosPost }
		err := c.await(room.Path+"/messages", &page, func() bool { return !slices.ContainsFunc(page.Items, chaosPost.isUnderWay) })
		metMcpdKill[receipt.ID] = kills%2 == 1 || kills != c.mcpdKills.Load()
		if err == nil && n%10 == 9 {
			err = askSilent(n)
		}
		return err
	})

	return func() {
		room.AwaitQuiet()
		var export struct{ Messages []chaosPost }
		c.s.Get(room.Path + "/export").Decode(&export)
		checkPosts(c, export.Messages, accepted)
		for _, post := range export.Messages {
			for _, member := range post.Deliveries {
				inDoubt[member.Target] = inDoubt[member.Target] || member.Reason == "DELIVERY_UNCERTAIN"
			}
		}
		for _, member := range append(speakers, silent) {
			if !inDoubt[member.ID] || c.s.Get(member.Path).Text("bot.driver") == "direct" {
				checkCaughtUp(c, member, export.Messages)
			}
		}
		checkReplies(c, room, export.Messages, metMcpdKill)
	}
}

func checkPosts(c *chaos, posts []chaosPost, accepted map[string]string) {
	replies, fromOwner := map[string]int{}, 0
	for _, post := range posts {
		replies[post.ResponseTo]++
	}
	for _, post := range posts {
		if post.ResponseTo != "" {
			continue
		}
		if fromOwner++; accepted[post.ID] != post.Message || len(post.Routing.Responders) == 0 {
			c.t.Errorf("the room has a post that was not accepted so, or has no responder: %+v", post)
		}
		replied := 0
		for _, member := range post.Deliveries {
			if member.Delivery != "delivered" && c.s.Get("/api/bots/"+member.Target).Text("bot.driver") == "direct" {
				c.t.Errorf("%q is %+v", post.Message, member)
			}
			if member.ReplyID != "" {
				replied++
			}
		}
		if replies[post.ID] != replied {
			c.t.Errorf("%q has %d replies, and shows %d", post.Message, replies[post.ID], replied)
		}
	}
	if fromOwner != len(accepted) || len(posts) == fromOwner {
		c.t.Errorf("%d posts were accepted, and the room has %d, with %d replies", len(accepted), fromOwner, len(posts)-fromOwner)
	}
	c.t.Logf("room: %d posts and %d replies", fromOwner, len(posts)-fromOwner)
}

// checkReplies allows one cause of a missing reply: mcpd was killed under the call, and the scripted model does not try
// again. The post must then say so, and to ask again must bring the reply.
func checkReplies(c *chaos, room *systest.Room, posts []chaosPost, metMcpdKill map[string]bool) {
	for _, post := range posts {
		for _, member := range post.Deliveries {
			if member.NoReply != slices.Contains(post.unanswered(), member.Target) {
				c.t.Errorf("%q does not show whether a reply is missing: %+v", post.Message, member)
			}
		}
		missing := post.unanswered()
		if len(missing) == 0 {
			continue
		}
		if !metMcpdKill[post.ID] {
			c.t.Errorf("the replies of %v to %q are lost, though mcpd was not killed", missing, post.Message)
		}
		c.t.Logf("room: asking %v again for %q", missing, post.Message)
		c.s.Do("POST "+room.Path+"/messages/"+post.ID+"/responders", systest.Object{"targets": missing}).Has(200)
		room.AwaitQuiet()
		var page struct{ Items []chaosPost }
		c.s.Get(room.Path + "/messages?limit=1&around=" + post.ID).Decode(&page)
		if !slices.ContainsFunc(page.Items, func(now chaosPost) bool { return now.ID == post.ID && len(now.unanswered()) == 0 }) {
			c.t.Errorf("%q still lacks a reply after asking again: %+v", post.Message, page.Items)
		}
	}
}

// checkCaughtUp checks that a member's conversation holds each of the owner's posts once, in order.
func checkCaughtUp(c *chaos, member *systest.Bot, posts []chaosPost) {
	question := "what do you know, " + member.ID
	member.Ask(question)
	var texts []string
	for _, post := range posts {
		for _, to := range post.Deliveries {
			if to.Target == member.ID && to.Delivery == "failed" {
				return // What rode with a send that ended in doubt rides again. checkPosts says who may have one.
			}
		}
		if post.ResponseTo == "" {
			texts = append(texts, post.Message)
		}
	}
	systest.HeardInOrder(c.t, c.s.AwaitRequest(question), texts...)
}
