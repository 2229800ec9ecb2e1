package bots_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"bellteam/internal/test/systest"
)

func TestAMessageRunsIsAnsweredAndIsDelivered(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		s.Get(bot.Path + "/messages").Is(`{"items":[], "has_more":false}`)
		s.Get(bot.Path + "/screen").Is(`{"online":false, "screen":""}`)

		const text = "[[hold work]] [[say こんにちは, <b>owner</b>]]"
		id := bot.Send(" "+text+"\n").Is(`{"delivery":"running", "delivery_id":"<uuid>", "from":"user", "target":%q}`, bot.ID).Text("delivery_id")
		s.AwaitHold("work")

		s.Get(bot.Path+"/messages").Is(`{"has_more":false, "items":[{"id":%q, "kind":"message", "direction":"outgoing",
			"at":"<time>", "message":%q, "image":false, "image_count":"<absent>", "delivery":"running"}]}`, id, text)
		for _, queue := range []string{"/api/queue", bot.Path + "/queue"} {
			s.Get(queue).Is(`{"items":[{"id":"*", "botId":%q, "botName":"Mio", "status":"running", "startedAt":"<time>",
				"context":"direct", "contextId":%[1]q, "groupId":%q, "from":"user", "fromName":"*", "target":%[1]q,
				"message":%[3]q, "image":false}]}`, bot.ID, id, text)
		}
		bot.AwaitSummary(`{"online":true, "working":true}`)

		s.Model.Release("work")
		bot.AwaitIdle()

		const answer = `"id":"<uuid>", "kind":"message", "direction":"incoming", "at":"<time>", "message":"こんにちは, <b>owner</b>"`
		s.Get(bot.Path+"/messages").Is(`{"items":[{"id":%q, "delivery":"delivered"}, {`+answer+`, "image":false, "delivery":"delivered"}]}`, id)
		s.Get(bot.Path+"/messages/"+id).Is(`{"item":{"id":%q, "delivery":"delivered"}}`, id)
		s.Get("/api/queue").Is(`{"items":[]}`)
		bot.Summary().Is(`{"online":true, "recent":{` + answer + `}}`)
		s.Get(bot.Path + "/screen").Is(`{"online":true, "screen":"*こんにちは*"}`)
	})
}

func TestTextThatLooksLikeACommandReachesTheModelAsText(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, _ *systest.Server, bot *systest.Bot) {
		for _, text := range []string{"/clear", "/compact now", "!touch oops", "--help", "@/etc/hostname", "$(id) `id`\n\n# two"} {
			if answer := bot.Ask(text); answer != "echo: "+text {
				t.Errorf("%q was answered %q", text, answer)
			}
		}
	})
}

func TestARepeatedIdempotencyKeySendsNothing(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		const body, key = `{"message":"[[hold work]] [[say Paid.]]"}`, "Idempotency-Key: pay-once"
		// The repeat comes while the first request still waits for the CLI to start.
		var first, repeat *systest.Response
		var both sync.WaitGroup
		both.Go(func() { first = bot.Post(body, key) })
		both.Go(func() { repeat = bot.Post(body, key) })
		both.Wait()

		repeat.Has(200).Is(string(first.Has(200).Raw))
		s.Model.Release("work")
		bot.AwaitIdle()
		bot.Post(body, key).Has(200).Is(string(first.Raw))

		bot.ChatIs("owner: *", "bot: Paid.")
		bot.Post(body, "Idempotency-Key: pay-again").Has(200)
		bot.ChatIs("owner: *", "bot: Paid.", "owner: *", "bot: Paid.")
	})
}

func TestSendPrintsTheAnswerOrTheReasonForNone(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		for _, name := range []string{bot.ID, "Mio"} {
			if printed := s.Run("send", name, "hello", "there"); printed != "echo: hello there\n" {
				t.Errorf("`bellteam send %s` printed %q", name, printed)
			}
		}
		// A failed turn is told in the CLI's own words, with no code before them.
		reason := map[string]string{"claude": "bellteam: API Error: 500", "codex": "bellteam: We’re currently experiencing high demand"}
		for _, c := range [][3]string{{"Mio", "[[error 500]]", reason[s.Get(bot.Path).Text("bot.harness")]}, {"Nobody", "hello", "Nobody"}} {
			if outcome := s.Try("send", c[0], c[1]); outcome.Code == 0 || outcome.Stdout != "" || !strings.Contains(outcome.Stderr, c[2]) {
				t.Errorf("`bellteam send %s %s` gave %+v", c[0], c[1], outcome)
			}
		}
	})
}

func TestHistoryIsPagedAndExportedWhole(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	const total = 230 // more than the largest page
	seat := bot.Seat()
	var ids []string
	for i := range total {
		ids = append(ids, seat.Call("sendmessage", systest.Object{"target": "user", "message": fmt.Sprint(i)}).Text("delivery_id"))
	}
	items := func(from, to int) string {
		var shapes []string
		for i := from; i < to; i++ {
			shapes = append(shapes, fmt.Sprintf(`{"id":%q, "message":"%d"}`, ids[i], i))
		}
		return "[" + strings.Join(shapes, ",") + "]"
	}

	for _, page := range []struct {
		query    string
		from, to int
		hasMore  bool
	}{
		{"", 220, total, true},
		{"limit=0", 229, total, true},
		{"limit=1000", 30, total, true},
		{"limit=3&before=" + ids[100], 97, 100, true},
		{"limit=5&before=" + ids[5], 0, 5, false},
		{"before=" + ids[0], 0, 0, false},
		{"limit=2&before=unknown", 228, total, true},
		{"limit=1&after=" + ids[3] + "&before=" + ids[9], 4, total, false},
		{"after=" + ids[total-1], 0, 0, false},
	} {
		s.Get(bot.Path+"/messages?"+page.query).Is(`{"items":%s, "has_more":%t}`, items(page.from, page.to), page.hasMore)
	}
	s.Get(bot.Path+"/messages?limit=2&after=unknown").Is(`{"items":%s}`, items(228, total))
	s.Get(bot.Path+"/export").Is(`{"format":"bellteam.conversation.v1", "exportedAt":"<time>",
		"target":{"kind":"*", "id":%q, "name":"Mio"}, "messages":%s}`, bot.ID, items(0, total))
}

func TestHistoryIsIntactAfterUpIsStoppedAndStarted(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		s.Do("PATCH /api/owner", systest.Object{"name": "Owner", "avatar": systest.PNG(1).DataURL()}).Has(200)
		s.Do("PUT /api/user-rules", `{"text":"Be brief."}`).Has(200)
		first := systest.Object{"message": "hello", "images": []systest.Picture{systest.PNG(2)}}
		receipt := bot.Post(first, "Idempotency-Key: first").Has(200)
		bot.AwaitIdle()
		bot.Ask("[[say Looking.]] " + learnASecret)
		bot.Send("[[error 500]]")
		bot.AwaitIdle()
		before := map[string]string{}
		for _, path := range []string{bot.Path, bot.Path + "/messages", bot.Items()[0].Text("image_url"), "/api/owner", "/api/user-rules"} {
			before[path] = string(s.Get(path).Raw)
		}

		s.Stop()
		s.Start()

		bot.Post(first, "Idempotency-Key: first").Has(200).Is(string(receipt.Raw))
		for path, want := range before {
			if got := string(s.Get(path).Raw); got != want {
				t.Errorf("%s was\n%.2000s\nand is now\n%.2000s", path, want, got)
			}
		}
		bot.Ask("what was it?")
		if !strings.Contains(s.AwaitRequest("what was it?").Text(), theSecret) {
			t.Error("the bot has forgotten the conversation")
		}
	})
}
