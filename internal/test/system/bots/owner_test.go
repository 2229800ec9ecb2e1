package bots_test

import (
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestTheOwnersProfileAndRulesAreKeptInFiles(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Get("/api/owner").Is(`{"owner":{"schema":"bellteam.*", "name":"*", "profile":"", "avatar":"", "avatarVersion":"",
		"xUrl":"", "githubUrl":"", "links":[]}}`)
	s.Get("/api/user-rules").Is(`{"text":""}`)

	const profile = `{"name":"Owner", "profile":"Grows tomatoes.", "xUrl":"https://x.com/example",
		"githubUrl":"https://github.com/example", "links":[{"label":"Blog", "url":"https://blog.example/"}], "timezone":"Europe/Lisbon"}`
	s.Do("PATCH /api/owner", profile).Has(200).At("owner").Is(profile)
	s.Do("PUT /api/user-rules", `{"text":"\n Be brief. \n\n"}`).Has(200).Is(`{"text":"Be brief.\n"}`)

	for body, code := range map[string]string{
		`{"name":7}`:                      "OWNER_NAME_INVALID",
		`{"profile":[]}`:                  "OWNER_PROFILE_INVALID",
		`{"avatar":"me.png"}`:             "OWNER_AVATAR_INVALID",
		`{"xUrl":"example"}`:              "OWNER_X_URL_INVALID",
		`{"githubUrl":"example"}`:         "OWNER_GITHUB_URL_INVALID",
		`{"links":"blog"}`:                "OWNER_LINKS_INVALID",
		`{"links":["blog"]}`:              "OWNER_LINK_INVALID",
		`{"timezone":"Mars/Olympus"}`:     "OWNER_TIMEZONE_INVALID",
		`{"name":"Other","schema":"new"}`: "OWNER_PROFILE_FIELD_INVALID",
		`[]`:                              "OWNER_PROFILE_UPDATE_INVALID",

		`{"links":[{"label":"","url":"https://blog.example/"}]}`:   "OWNER_LINK_LABEL_INVALID",
		`{"links":[{"label":"Blog","url":"javascript:alert(1)"}]}`: "OWNER_LINK_URL_INVALID",
	} {
		s.Do("PATCH /api/owner", body).Refuses(400, code)
	}
	for _, body := range []any{`{}`, `{"txet":"a"}`, `{"text":1}`, systest.Object{"text": strings.Repeat("x", 20_001)}} {
		s.Do("PUT /api/user-rules", body).Refuses(400, "USER_RULES_INVALID")
	}
	s.Get("/api/owner").At("owner").Is(profile)
	s.Do("PATCH /api/owner", `{"links":[]}`).Has(200).Is(`{"owner":{"name":"Owner", "links":[]}}`)

	rules := filepath.Join(s.Root, "owner", "user-rules.md")
	if got := systest.ReadFile(t, rules); got != "Be brief.\n" {
		t.Errorf("user-rules.md holds %q", got)
	}
	systest.WriteFile(t, rules, "\uFEFFBe brief.\r\nBe kind.\r\n")
	systest.Eventually(t, func() error { return s.Get("/api/user-rules").Fits(`{"text":"Be brief.\nBe kind.\n"}`) })
}

func TestAChangeOfProfileOrRulesReachesARunningBotWithTheNextDelivery(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Ask("first")
		seat := s.Status().Seats[0]

		s.Do("PATCH /api/owner", `{"profile":"Moved to Lisbon."}`).Has(200)
		s.Do("PUT /api/user-rules", `{"text":"Always use metric units."}`).Has(200)
		bot.Update(systest.Object{"speechStyle": "Speaks in haiku."})
		bot.Ask("second")
		bot.Ask("third")

		for _, news := range []string{"Moved to Lisbon.", "Always use metric units.", "Speaks in haiku."} {
			if !strings.Contains(s.AwaitRequest("second").Input, news) {
				t.Errorf("the next delivery lacks %q", news)
			}
			if strings.Contains(s.AwaitRequest("third").Input, news) {
				t.Errorf("%q was sent twice", news)
			}
		}
		if now := s.Status().Seats[0]; now != seat {
			t.Errorf("the seat was restarted: %v became %v", seat, now)
		}
	})
}
