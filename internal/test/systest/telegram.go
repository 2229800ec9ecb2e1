package systest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/telegramtest"
)

// A Telegram is an account at the stand-in for Telegram, with its chat with the bot.
type Telegram struct {
	*telegramtest.Account
	tb testing.TB
}

// TelegramAccount gives one that is not paired.
func (c Cloud) TelegramAccount(username, language string) Telegram {
	return Telegram{c.Telegram.NewAccount(username, language), c.s.tb}
}

// PairTelegram saves the bot's token, pairs an account that reads English, and gives the list of chats that greets it.
func (c Cloud) PairTelegram() (Telegram, telegramtest.Message) {
	c.s.tb.Helper()
	account := c.TelegramAccount("owner", "en")
	account.Say("/start " + c.s.Do("PUT /api/telegram", Object{"token": telegramtest.Token}).Has(200).Text("telegram.pairing.code"))
	return account, account.Await("Who do you want to talk to?")
}

// Received gives the bot's messages that hold all these texts, oldest first.
func (t Telegram) Received(texts ...string) []telegramtest.Message {
	return slices.DeleteFunc(t.Chat(), func(m telegramtest.Message) bool {
		return !m.FromBot || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(m.Text+"\n"+m.FileName, text) })
	})
}

// Await waits for a message of the bot's that holds all these texts, and gives the newest. A file's name counts as text.
func (t Telegram) Await(texts ...string) (found telegramtest.Message) {
	t.tb.Helper()
	Eventually(t.tb, func() error {
		if all := t.Received(texts...); len(all) > 0 {
			found = all[len(all)-1]
			return nil
		}
		var chat strings.Builder
		for _, m := range t.Chat() {
			fmt.Fprintf(&chat, "\n%.200q %s %v", m.Text, m.FileName, m.Buttons)
		}
		return fmt.Errorf("Telegram has no message with %q:%s", texts, &chat)
	})
	return found
}

// Tap presses the button whose label begins so, and gives the bot's answer to the tap.
func (t Telegram) Tap(m telegramtest.Message, label string) string {
	t.tb.Helper()
	buttons := slices.Concat(m.Buttons...)
	i := slices.IndexFunc(buttons, func(button telegramtest.Button) bool { return strings.HasPrefix(button.Text, label) })
	if i < 0 {
		t.tb.Fatalf("%q has no button %q, only %v", m.Text, label, buttons)
	}
	toast := t.Press(m, buttons[i])
	Eventually(t.tb, func() error {
		if toast() == nil {
			return errors.New("the tap on " + label + " has no answer")
		}
		return nil
	})
	return *toast()
}
