package telegram

import (
	"context"
	"crypto/subtle"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"bellteam/internal/content/text"
	"bellteam/notifyd/internal/telegram/botapi"
)

// awaitPairing reports whether somebody has sent the code while it was good. That message is left unconfirmed, so it
// comes again as the paired account's first.
func (s *session) awaitPairing(ctx context.Context) bool {
	if !s.setup.isPairing() {
		return false
	}
	pairing, cancel := context.WithDeadline(ctx, s.setup.CodeEnds)
	defer cancel()
	var sent *models.Message
	if !persist(pairing, "wait for a Telegram account", func() (err error) { sent, err = s.awaitCode(pairing); return err }) {
		return false
	}
	s.setup.pair(&account{
		ID:          sent.From.ID,
		Name:        accountName(sent.From),
		Language:    sent.From.LanguageCode,
		PairedAt:    time.Now(),
		CodeMessage: sent.ID,
	})
	return persist(ctx, "pair a Telegram account", func() error {
		if err := s.store.clear(ctx); err != nil {
			return err
		}
		if err := s.setup.save(s.Root); err != nil {
			return err
		}
		return s.logAccess(ctx)
	})
}

func (s *session) awaitCode(ctx context.Context) (*models.Message, error) {
	var offset int64
	for first := true; ; first = false {
		updates, err := s.fetchUpdates(ctx, offset, !first)
		if err != nil {
			return nil, err
		}
		for _, update := range updates {
			offset = update.ID + 1
			message := update.Message
			if message == nil || message.From == nil || message.Chat.Type != models.ChatTypePrivate {
				continue
			}
			code := strings.ToUpper(strings.TrimSpace(strings.TrimPrefix(message.Text, "/start")))
			if subtle.ConstantTimeCompare([]byte(code), []byte(s.setup.Code)) == 1 {
				return message, nil
			}
			// A stranger's chat gets one try, and says nothing of the bot's health.
			answer := &bot.SendMessageParams{ChatID: message.Chat.ID, Text: wordsFor(message.From.LanguageCode).sendCode}
			_, _ = botapi.Call(ctx, s.api, (*bot.Bot).SendMessage, answer)
		}
	}
}

func accountName(user *models.User) string {
	if user.Username != "" {
		return "@" + user.Username
	}
	return fullName(user)
}

func fullName(user *models.User) string { return text.OneLine(user.FirstName + " " + user.LastName) }
