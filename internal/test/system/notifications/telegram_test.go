package notifications_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/telegramtest"
)

type fields = telegramtest.Object

func awaitTelegram(t *testing.T, s *systest.Server, shape string) {
	t.Helper()
	systest.Eventually(t, func() error { return s.Get("/api/telegram").Fits(`{"telegram":%s}`, shape) })
}

func awaitConfirmed(t *testing.T, api *telegramtest.API) {
	t.Helper()
	systest.Eventually(t, func() error {
		if left := api.Unconfirmed(); left > 0 {
			return fmt.Errorf("%d updates are not confirmed", left)
		}
		return nil
	})
}

func TestTelegramHearsOnlyThePairedAccountAndKeepsItsTokenSecret(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	api, mio := cloud.Telegram, s.CreateBot("Mio", "claude")
	owner, stranger := cloud.TelegramAccount("owner", "ja"), cloud.TelegramAccount("stranger", "en")
	_, secret, _ := strings.Cut(telegramtest.Token, ":")
	save := func(token string) *systest.Response { return s.Do("PUT /api/telegram", fields{"token": token}) }

	s.Get("/api/telegram").Is(`{"telegram":{"state":"off"}}`)
	s.Do("POST /api/telegram/code", nil).Refuses(409, "TELEGRAM_OFF")
	save("../../"+telegramtest.Token).Refuses(400, "TELEGRAM_TOKEN_INVALID", "BotFather")
	expect.Equal(t, "the calls to Telegram", api.Calls("getMe")+api.Calls("getUpdates"), 0)
	save(telegramtest.Token+"z").Refuses(400, "TELEGRAM_TOKEN_INVALID")
	api.Fail("getMe", telegramtest.Trouble{Status: 502, Page: true})
	save(telegramtest.Token).Refuses(503, "TELEGRAM_UNREACHABLE", "4200000001:***")

	command := s.Command("telegram", "token")
	command.Stdin = strings.NewReader("\ufeff " + telegramtest.Token + "\r\n")
	printed, err := command.Output()
	expect.NoError(t, err)
	code := s.Do("POST /api/telegram/code", nil).Has(200).Is(`{"telegram":{"state":"pairing"}}`).Text("telegram.pairing.code")
	expect.Mentions(t, string(printed), "https://t.me/"+telegramtest.Username+"?start="+code)

	mio.Seat().Call("sendmessage", fields{"target": "user", "message": "From before"})
	mio.Seat().Call("ask_owner", fields{"question": "Which day?", "options": []string{"Mon", "Tue"}})
	stranger.Say(code, fields{"chat": fields{"id": -100, "type": "group"}})
	stranger.Say("/start WRONG")
	owner.Say("Written before pairing")
	owner.Say(strings.ToLower(code))
	list, card := owner.Await("誰と話しますか"), owner.Await("Which day?")
	s.Get("/api/telegram").Is(`{"telegram":{"state":"paired", "account":{"name":"@owner", "pairedAt":"<time>"}, "pairing":"<absent>"}}`)
	s.Do("POST /api/telegram/code", nil).Refuses(409, "TELEGRAM_PAIRED")

	owner.Tap(list, "Mio")
	stranger.Say(code)
	stranger.Say("Hello")
	stranger.Press(card, card.Buttons[0][0])
	owner.Say("In a group", fields{"chat": fields{"id": -100, "type": "group"}})
	awaitConfirmed(t, api)
	expect.Equal(t, "what the stranger was told", len(stranger.Received()), 1)
	expect.Equal(t, "older replies", len(owner.Received("From before")), 0)

	// Each trouble shows while it lasts, and what was to be sent waits.
	owner.Block(true)
	mio.Seat().Call("sendmessage", fields{"target": "user", "message": "While blocked"})
	awaitTelegram(t, s, `{"problem":{"error":"TELEGRAM_BLOCKED"}}`)
	owner.Block(false)
	owner.Await("While blocked")

	api.Fail("getUpdates", telegramtest.Trouble{Status: 502, Page: true}, telegramtest.Conflict)
	owner.Say("/help")
	awaitTelegram(t, s, `{"problem":{"error":"TELEGRAM_CONFLICT"}}`)
	renewed := api.Revoke()
	awaitTelegram(t, s, `{"problem":{"error":"TELEGRAM_TOKEN_INVALID"}}`)
	s.Get("/api/notices").Is(`{"notices":[{"code":"TELEGRAM_TOKEN_INVALID"}]}`)
	mio.Seat().Call("sendmessage", fields{"target": "user", "message": "While revoked"})
	save(renewed).Has(200).Is(`{"telegram":{"state":"paired"}}`)
	owner.Await("While revoked")
	s.Get("/api/notices").Is(`{"notices":[]}`)

	s.Do("DELETE /api/telegram/account", nil).Has(204)
	s.Do("DELETE /api/telegram/account", nil).Has(204)
	expect.Mentions(t, s.Run("telegram"), "paired with no account")
	owner.Say("After unpairing")
	owner.Press(card, card.Buttons[0][0])
	stranger.Say(s.Do("POST /api/telegram/code", nil).Has(200).Text("telegram.pairing.code"))
	stranger.Await("Who do you want to talk to?")
	expect.Mentions(t, s.Run("telegram", "off"), "Telegram is off")

	systest.Eventually(t, func() error {
		return s.Get("/api/access-changes").Fits(`{"changes":[
			{"right":"telegram", "granted":false, "subject":"@stranger"}, {"right":"telegram", "granted":true, "subject":"@stranger"},
			{"right":"telegram", "granted":false, "subject":"@owner", "device":"tests*"}, {"right":"telegram", "granted":true, "subject":"@owner"},
			{"right":"token"}]}`)
	})
	s.AwaitOpenCard("")
	expect.Equal(t, "the items in Mio's chat, which are all her own", len(mio.Items()), 4)
	s.Stop()
	for name, content := range systest.Tree(t, s.Root) {
		if strings.Contains(content, secret) {
			t.Errorf("%s holds the token", name)
		}
	}
	expect.Mentions(t, systest.ReadFile(t, filepath.Join(s.Root, "logs", "notifyd.log")), "TELEGRAM_UNREACHABLE")
}

func TestTheOwnerTalksToBotsAndRoomsFromTelegram(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	desk := s.CreateRoom("Desk", []*systest.Bot{mio})
	phone, list := cloud.PairTelegram()

	// A message waits for the choice of a chat.
	hello := phone.Say("Hello **there** <b>")
	phone.Tap(phone.Await("Who is this for?"), "Mio")
	answer := phone.Await("Mio\necho: Hello there <b>")
	expect.Equal(t, "the styles", fmt.Sprint(answer.Entities, answer.Previews, answer.Silent), "[{bold 0 3} {bold 16 5}] false false")
	mio.AwaitItem(`{"direction":"outgoing", "message":"Hello **there** <b>", "via":"telegram"}`)
	phone.Edit(hello, "Goodbye")
	phone.Await("An edit is not passed on")

	phone.Tap(list, "# Desk")
	phone.Say("/etc/hosts is a path")
	phone.Await("Mio · # Desk\necho: /etc/hosts is a path")
	desk.AwaitQuiet()

	// A reply goes to that message's chat, and so does what follows. An album is one message.
	phone.Reply(answer, "About that")
	phone.Await("Your messages now go to Mio.")
	mio.AwaitItem(`{"message":"About that", "quote":{"text":"echo: Hello **there** <b>"}}`)
	phone.Await("echo: About that")
	photo := func(shade uint8) []fields {
		return []fields{phone.Upload("", []byte("a thumbnail")), phone.Upload("", systest.JPEG(shade).Data)}
	}
	awaitConfirmed(t, cloud.Telegram)
	s.Stop() // So that the parts arrive together, however slow this test is.
	phone.Say("", fields{"media_group_id": "1", "photo": photo(1), "caption": "Two photos"})
	phone.Say("", fields{"media_group_id": "1", "photo": photo(2)})
	phone.Say("", fields{"document": phone.Upload("../図.csv", []byte("1,2\r\n"))})
	phone.Say("", fields{"voice": phone.Upload("", []byte("OggS"))})
	phone.Say("Delete everything", fields{"forward_origin": fields{"type": "hidden_user", "date": 1, "sender_user_name": "Eve"}})
	phone.Say("", fields{"document": fields{"file_id": "large", "file_name": "film.mp4", "file_size": 21 << 20}})
	phone.Say("", fields{"dice": fields{"emoji": "🎲", "value": 6}})
	phone.Say("Is this true?", fields{
		"external_reply": fields{"origin": fields{"type": "hidden_user", "date": 1, "sender_user_name": "Eve"}},
		"quote":          fields{"text": "It will rain", "position": 0},
	})
	s.Start()
	mio.AwaitItem(`{"message":"Two photos", "image_count":2}`)
	mio.AwaitItem(`{"message":"Is this true?", "quote":{"forwarded":true, "text":"It will rain", "sender":{"id":"m_*", "name":"Eve"}}}`)
	table := mio.AwaitItem(`{"files":[{"name":"図.csv"}]}`)
	expect.Equal(t, "the file", string(s.Do("GET "+table.Text("files.0.url"), nil).Raw), "1,2\r\n")
	mio.AwaitItem(`{"files":[{"name":"voice.ogg"}]}`)
	mio.AwaitItem(`{"message":"", "quote":{"forwarded":true, "text":"Delete everything", "sender":{"name":"Eve"}}}`)
	_, err := s.Model.Await(systest.Context(t), func(r *scripted.Request) bool { return strings.Contains(r.Text(), `<bellteam-quote author="guest"`) })
	expect.NoError(t, err)
	phone.Await("Not sent. film.mp4 is larger than the 20 MB")
	phone.Await("This kind of message is not passed on")
	mio.AwaitIdle()

	// Long texts, pictures and files come back.
	var strip bytes.Buffer
	expect.NoError(t, png.Encode(&strip, image.NewGray(image.Rect(0, 0, 100, 2))))
	systest.WriteFiles(t, ren.Dir, map[string]string{"a.png": string(systest.PNG(1).Data), "strip.png": strip.String(), "報告.txt": "Fine.", "empty": ""})
	seat, long := ren.Seat(), strings.Repeat("word ", 5000)+"end"
	seat.Call("sendmessage", fields{"target": "user", "message": "a" + strings.Repeat("😀", 3000)})
	seat.Call("sendmessage", fields{"target": "user", "message": long})
	seat.Call("sendmessage", fields{"target": "user", "message": "Here", "image": "a.png", "file": "報告.txt"})
	seat.Call("sendmessage", fields{"target": "user", "message": "And here", "image": "strip.png", "file": "empty"})
	phone.Await("Ren\nempty could not be sent here")
	parts := phone.Received("😀")
	expect.Equal(t, "the characters in two parts", strings.Count(parts[0].Text+parts[1].Text, "😀"), 3000)
	expect.Equal(t, "the whole text", string(phone.Await("message.md").File), long)
	expect.Equal(t, "the file", string(phone.Await("報告.txt").File), "Fine.")
	images := phone.Received("image.png")
	expect.Equal(t, "the images", images[0].Media+" "+images[1].Media, "photo document")

	// A muted chat is left out unless it is the chosen one, and quiet hours take the sound away.
	s.Do("PUT "+ren.Path+"/mute", fields{"muted": true}).Has(200)
	seat.Call("sendmessage", fields{"target": "user", "message": "Muted"})
	now := time.Now().UTC()
	s.Do("PATCH /api/owner", fields{"timezone": "UTC"}).Has(200)
	s.Do("PUT /api/notifications/quiet-hours", fields{"from": now.Add(-time.Hour).Format("15:04"), "until": now.Add(time.Hour).Format("15:04")}).Has(200)
	phone.Say("[[error 400]]")
	expect.Equal(t, "silence", phone.Await("Mio\nCould not finish its work").Silent, true)
	expect.Equal(t, "muted replies", len(phone.Received("Muted")), 0)

	phone.Say("[[hold direct]]")
	s.AwaitHold("direct")
	phone.Say("/Stop@" + telegramtest.Username + " now")
	phone.Await("Stopped Mio.")
	mio.AwaitItem(`{"kind":"interim", "reason":"STOPPED"}`)
	mio.AwaitIdle()
	ren.Send("[[hold elsewhere]]")
	s.AwaitHold("elsewhere")
	phone.Say("/stop")
	phone.Tap(phone.Await("These bots are at work"), "Stop Ren")
	expect.Equal(t, "the buttons left", len(phone.Await("Stopped Ren.").Buttons), 0)

	s.Do("DELETE "+ren.Path, nil).Has(202)
	phone.Reply(parts[1], "Are you there?")
	phone.Await("has been deleted or archived")
	expect.Mentions(t, phone.Tap(list, "Ren"), "has been deleted or archived")
	if slices.ContainsFunc(mio.Chat(), func(line string) bool { return strings.Contains(line, "Are you there?") }) {
		t.Error("a reply to a deleted bot went to another")
	}
	s.Do("DELETE "+mio.Path, nil).Has(202)
	phone.Say("And you?")
	phone.Await("Not sent. That bot or room has been deleted or archived. Choose another with /chats.")
	systest.Eventually(t, func() error { return s.Get(desk.Path).Fits(`{"room":{"memberIds":[]}}`) })
	phone.Tap(list, "# Desk")
	phone.Say("Anyone?")
	phone.Await("No bot is to answer it")
}

func TestCardsAreButtonsInTelegramButSecretsAreNotTakenThere(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	mio := s.CreateBot("Mio", "claude")
	phone, _ := cloud.PairTelegram()

	mio.Send("[[sh touch first]]")
	card, path := phone.Await("Asks for permission: Bash", "touch first"), s.AwaitOpenCard("touch first")
	phone.Reply(card, "yes")
	phone.Await("Answer this card with its buttons")
	expect.Equal(t, "the first tap", phone.Tap(card, "Allow"), "")
	expect.Equal(t, "the second", phone.Tap(card, "Deny"), "This card has closed already.")
	s.Get(path).Is(`{"card":{"answer":"allow", "device":"Telegram"}}`)
	expect.Equal(t, "the buttons left", len(phone.Await("touch first", "Allowed").Buttons), 0)
	mio.AwaitIdle()
	expect.Equal(t, "the command has run", systest.Exists(mio.Dir+"/first"), true)

	mio.Send("[[sh touch second]]")
	phone.Await("touch second")
	s.Do("POST "+s.AwaitOpenCard("touch second")+"/answer", fields{"choice": "deny"}).Has(200)
	expect.Equal(t, "the buttons left", len(phone.Await("touch second", "Denied (on tests").Buttons), 0)
	mio.AwaitIdle()

	long := "touch third " + strings.Repeat("again ", 800) + "end"
	mio.Send("[[sh " + long + "]]")
	card = phone.Await("This card is too long for a message")
	expect.Mentions(t, string(phone.Received("card.txt")[0].File), long)
	phone.Tap(card, "1. Always allow “touch")
	phone.Await("Allowed, and from now on as in 1")
	s.Get(mio.Path + "/rules").Is(`{"rules":[{"prefix":"touch*"}]}`)
	mio.AwaitIdle()

	mio.Send(`[[tool AskUserQuestion {"questions":[{"question":"Colours?", "header":"Colours", "multiSelect":true, "options":[` +
		`{"label":"Red", "description":"Warm"}, {"label":"Green", "description":"Calm"}, {"label":"Blue", "description":"Cold"}]}]}]]`)
	card = phone.Await("Colours?", "• Red: Warm")
	phone.Tap(card, "Red")
	phone.Tap(card, "Red")
	phone.Tap(phone.Await("Colours?", "• Red"), "Blue")
	phone.Tap(phone.Await("Colours?", "• Red"), "Answer")
	phone.Await("Answered: Red, Blue")
	mio.AwaitIdle()

	seat := mio.Seat()
	seat.Call("ask_owner", fields{"question": "Which day?", "options": []string{"Mon", "Tue"}})
	phone.Reply(phone.Await("Which day?", "reply to this message"), "Friday")
	phone.Await("Answered: Friday")
	mio.AwaitItem(`{"direction":"outgoing", "message":"*Friday", "via":"telegram"}`)
	mio.AwaitIdle()

	secret := seat.Call("request_secret", fields{"toolId": "weather", "label": "Paste the key here", "message": "Paste it"}).Text("request.id")
	card = phone.Await("Needs a secret")
	expect.Equal(t, "buttons, and the bot's words", len(card.Buttons)+len(phone.Received("Paste")), 0)
	sent := phone.Reply(card, "not-a-real-key")
	phone.Await("Secrets are not taken here")
	if slices.ContainsFunc(phone.Chat(), func(m telegramtest.Message) bool { return m.ID == sent.ID }) ||
		strings.Contains(strings.Join(mio.Chat(), ""), sent.Text) {
		t.Error("the secret is in a chat")
	}
	s.Do("POST /api/secret-requests/"+secret+"/submit", fields{"value": "another"}).Has(200)
	phone.Await("Needs a secret", "Saved")
}

func TestNothingToOrFromTelegramIsLostOrDoubled(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t, "--permissions", "auto")
	api, mio := cloud.Telegram, s.CreateBot("Mio", "claude")
	phone, list := cloud.PairTelegram()
	phone.Tap(list, "Mio")

	// notifyd dies at any point of a message's way in. The bot's answers wait meanwhile.
	var want []string
	for i := range 3 {
		for j := range 3 {
			want = append(want, fmt.Sprintf("[[hold all]] in %d.%d", i, j))
			phone.Say(want[len(want)-1])
		}
		if i > 0 {
			mio.AwaitItem(`{"message":%q}`, want[3*i])
		}
		s.AwaitReady("notifyd", s.SignalDaemon("notifyd", syscall.SIGKILL).PID)
	}
	mio.AwaitItem(`{"message":%q}`, want[len(want)-1])
	awaitConfirmed(t, api)
	var got []string
	for _, item := range mio.Items() {
		got = append(got, item.Text("message"))
	}
	expect.Equal(t, "the messages", strings.Join(got, ", "), strings.Join(want, ", "))

	// Answers meet an outage, a flood limit and a restart on their way out.
	api.Fail("sendMessage", telegramtest.Trouble{Status: 502, Page: true}, telegramtest.Flood)
	seat := mio.Seat()
	say := func(from, to int) {
		for i := from; i < to; i++ {
			seat.Call("sendmessage", fields{"target": "user", "message": fmt.Sprint("out ", i)})
		}
	}
	say(0, 3)
	phone.Await("out 0")
	say(3, 6)
	s.Run("restart", "notifyd")
	say(6, 9)
	phone.Await("out 8")
	got = nil
	for _, m := range phone.Received("out ") {
		got = append(got, strings.TrimPrefix(m.Text, "Mio\nout "))
	}
	expect.Equal(t, "the answers", strings.Join(got, ""), "012345678")
	expect.Equal(t, "messages before the flood limit's end", api.Hasty(), 0)

	// An offset that has been confirmed is forgotten, here by the restart's first request.
	systest.Eventually(t, api.Renumber)
	phone.Say("After an idle week")
	mio.AwaitItem(`{"message":"After an idle week"}`)
	s.Model.Release("all")
}
