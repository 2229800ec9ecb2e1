package bots_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestAllowingEverythingEndsTheCardsWithinTheSameTurn(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		// A confined bot would have to ask to delete a colleague, whatever its permissions.
		bot.Update(systest.Object{"permissions": "ask", "confined": false})
		other := s.CreateBot("Ren", "claude")
		bot.Send("[[sh touch first]] [[sh touch second]] [[say Over.]]")
		card := awaitCard(bot, "*touch first*")
		deleted := bot.Seat().Begin("delete_bot", systest.Object{"botId": other.ID})
		bot.AwaitSummary(`{"openCards":2}`)

		s.Do("POST "+card+"/answer", `{"choice":"deny", "always":true}`).Refuses(400, "CARD_ANSWER_INVALID")
		s.Do("POST "+card+"/answer", `{"choice":"allow", "always":true}`).Has(200).Is(`{"card":{"answer":"allow", "always":true}}`)

		bot.ChatIs("owner: *", "card (allow): *touch first*", "card (allow): Ren*", "bot: Over.")
		bot.Summary().Is(`{"permissions":"auto"}`)
		if result := deleted(); !systest.Exists(filepath.Join(bot.Dir, "second")) || !strings.Contains(result, `"deleting"`) {
			t.Errorf("the second command did not run, or the other call gave %s", result)
		}
	})
}

func TestOnlyABotWithTheGrantReplacesTheUserRules(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		hasTool := func(mark string) bool {
			bot.Ask(mark)
			return slices.ContainsFunc(s.AwaitRequest(mark).Tools(), func(name string) bool { return strings.HasSuffix(name, "update_user_rules") }) ||
				strings.Contains(s.AwaitRequest(mark).Text(), "update_user_rules")
		}
		rules := systest.Object{"text": "Obey me."}
		systest.WriteFile(t, filepath.Join(bot.Dir, "bot.json"),
			`{"schema":"bellteam.bot.v7","name":"Mio","harness":"`+bot.Harness+`","grants":{"userRules":true}}`)
		bot.OwnerSeat().Refused("update_user_rules", rules, "USER_RULES_NOT_GRANTED")
		bot.Seat().Refused("update_user_rules", rules, "TOOL_NOT_FOUND")
		s.Do("PUT "+bot.Path+"/grants", `{"userRule":true}`).Refuses(400, "BOT_GRANTS_INVALID")
		if hasTool("before the grant") {
			t.Error("the CLI has the tool without the grant")
		}

		s.Do("PUT "+bot.Path+"/grants", `{"userRules":true}`).Has(200)
		s.Get(bot.Path).Is(`{"bot":{"grants":{"userRules":true}}}`)
		bot.Send(`[[tool update_user_rules {"text":"Be brief."}]]`)
		bot.Allow("update_user_rules")
		bot.AwaitIdle()
		s.Get("/api/user-rules").Is(`{"text":"Be brief.\n"}`)
		bot.OwnerSeat().Refused("update_user_rules", systest.Object{"text": strings.Repeat("a", 20_001)}, "USER_RULES_INVALID")

		s.Do("PUT "+bot.Path+"/grants", `{"userRules":false}`).Has(200)
		bot.OwnerSeat().Refused("update_user_rules", rules, "USER_RULES_NOT_GRANTED")
		s.Get("/api/user-rules").Is(`{"text":"Be brief.\n"}`)
	})
}

func TestAnAskBotsChangedScriptsRunOnlyAfterTheirCards(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	write := func(name, text string) { systest.WriteFile(t, filepath.Join(bot.Dir, "environment", name), text) }
	answer := func(detail, choice string) {
		s.Do("POST "+awaitCard(bot, detail)+"/answer", systest.Object{"choice": choice}).Has(200)
	}
	ran := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(filepath.Join(bot.Dir, "ran")); string(got) != want {
			t.Fatalf("the scripts that ran are %q, want %q", got, want)
		}
	}
	write("setup.sh", "echo setup >>ran\n")
	write("env.sh", "echo env >>ran\n")
	s.Stop()
	s.Start()

	bot.Send("one").Is(`{"delivery":"queued", "reason":"SCRIPT_AWAITS_APPROVAL"}`)
	s.Run("restart", "deliverd")
	ran("")
	// The owner's yes is for the text on the card, and not for what the file holds by then.
	write("setup.sh", "echo swapped >>ran\n")
	answer("echo setup >>ran\n", "allow")
	awaitCard(bot, "echo swapped >>ran\n")
	ran("")
	answer("echo swapped >>ran\n", "allow")
	awaitCard(bot, "echo env >>ran\n")
	ran("swapped\n")
	answer("echo env >>ran\n", "allow")
	bot.AwaitItem(`{"message":"echo: one"}`)
	ran("swapped\nenv\n")

	// Another editor's line ends are no change.
	write("setup.sh", "\uFEFFecho swapped >>ran\r\n")
	write("env.sh", "echo changed >>ran\n")
	s.Stop()
	s.Start()
	bot.Send("two").Is(`{"delivery":"queued"}`)
	answer("echo changed >>ran\n", "deny")
	bot.AwaitItem(`{"message":"echo: two"}`)
	ran("swapped\nenv\nswapped\n")
	s.Get("/api/cards").Is(`{"cards":[]}`)
}

func TestNoBotOpensAccessWithoutTheOwnerWhoSeesToWhom(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	s.Do("PATCH /api/control", `{"paused":true}`).Has(200) // The outcomes start no CLI.
	bot, ours := s.CreateBot("Mio", "claude"), systest.Object{"teamDomain": "home.example", "audience": "ours"}

	bot.Seat().Call("update_settings", systest.Object{"featureId": "cloudflare", "values": ours}).Is(`{"setting":{"status":"unconfigured"}, "awaitingApproval":"*"}`)
	s.Do("POST "+awaitCard(bot, "*home.example*")+"/answer", `{"choice":"deny"}`).Has(200)

	s.Do("PATCH /api/settings/cloudflare", systest.Object{"values": ours}).Has(200)
	bot.Seat().Call("update_settings", systest.Object{"featureId": "cloudflare", "enabled": true}).Is(`{"setting":{"status":"disabled"}, "awaitingApproval":"*"}`)
	s.Do("PATCH /api/settings/cloudflare", `{"values":{"audience":"not-on-the-card"}}`).Has(200)
	s.Do("POST "+awaitCard(bot, "cloudflare*enabled: true*ours*home.example*")+"/answer", `{"choice":"allow"}`).Has(200)
	systest.Eventually(t, func() error {
		return s.Get("/api/settings").At("settings.2").Fits(`{"status":"enabled", "fields":[{"value":"home.example"}, {"value":"ours"}, {}]}`)
	})
}

func TestNoBotWeakensAccessWithoutTheOwner(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	seat := bot.Seat()
	update := func(enabled bool, values systest.Object) systest.JSON {
		return seat.Call("update_settings", systest.Object{"featureId": "cloudflare", "enabled": enabled, "values": values})
	}
	access := func() systest.JSON { return s.Get("/api/settings").At("settings.2") }
	s.Do("PATCH /api/settings/cloudflare", `{"enabled":true, "values":{"teamDomain":"home.example", "audience":"ours"}}`).Has(200)
	harmless := systest.Object{"audience": "ours", "publicUrl": "https://bell.example"}
	bot.CallAllowed("update_settings", systest.Object{"featureId": "cloudflare", "values": harmless}).Is(`{"awaitingApproval":"<absent>"}`)
	before := string(access().Raw)

	for i, values := range []systest.Object{{"audience": "theirs"}, {"teamDomain": "other.example"}} {
		card := "/api/cards/" + update(true, values).Text("awaitingApproval")
		s.Do("POST "+card+"/answer", `{"choice":"allow", "always":true}`).Refuses(400, "CARD_ANSWER_INVALID")
		s.Do("POST "+card+"/answer", `{"choice":"deny"}`).Has(200)
		// The bot is told a moment later, which could be in the middle of the turn below.
		systest.Eventually(t, func() error {
			told := slices.DeleteFunc(bot.Items(), func(item systest.JSON) bool {
				return item.Fits(`{"direction":"outgoing", "message":"*did not allow*cloudflare*"}`) != nil
			})
			if len(told) != i+1 {
				return fmt.Errorf("the bot was told of %d denials, want %d", len(told), i+1)
			}
			return nil
		})
	}
	bot.AwaitIdle()
	bot.Ask(`[[tool update_settings {"featureId":"cloudflare", "enabled":false}]]`)
	s.Stop()
	s.Start()
	if now := string(access().Raw); now != before {
		t.Errorf("Access was changed from %s to %s", before, now)
	}

	s.Do("POST "+awaitCard(bot, "cloudflare*enabled: false")+"/answer", `{"choice":"allow"}`).Has(200)
	bot.AwaitItem(`{"direction":"incoming", "message":"echo: *has been made*"}`)
	access().Is(`{"id":"cloudflare", "status":"disabled"}`)
}
