package telegram

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"bellteam/internal/content/text"
	"bellteam/notifyd/internal/telegram/botapi"
	"bellteam/notifyd/internal/telegram/styled"
)

const (
	// sendGrace lets a message that is on its way get its answer as notifyd stops. Telegram takes no key against
	// repeats, so one that is cut off has to be sent again.
	sendGrace = 3 * time.Second
	maxLabel  = 60
)

// noPreviews keeps Telegram from fetching an address that a bot has written, which could carry data out.
var noPreviews = &models.LinkPreviewOptions{IsDisabled: new(true)}

type button = models.InlineKeyboardButton

func newButton(label, action string, argument any) button {
	return button{Text: text.Cut(text.OneLine(label), maxLabel), CallbackData: fmt.Sprint(action, ":", argument)}
}

func ticked(label string, isTicked bool) string {
	if isTicked {
		return "✓ " + label
	}
	return label
}

func keyboard(buttons [][]button) models.ReplyMarkup {
	if len(buttons) == 0 {
		return nil
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: buttons}
}

// outgoing is how one message goes to the owner.
type outgoing struct {
	// Nothing is sent twice under one key.
	key     string
	about   subject
	silent  bool
	replyTo int
	buttons [][]button
}

// part gives a further message about the same thing. Only the first makes a sound.
func (o outgoing) part(name any) outgoing {
	return outgoing{key: fmt.Sprint(o.key, "/", name), about: o.about, silent: true}
}

// request is session.call for a method that is safe to repeat.
func request[Params, Result any](
	ctx context.Context, s *session, method func(*bot.Bot, context.Context, Params) (Result, error), params Params,
) (result Result, err error) {
	err = s.call(ctx, sending, func() (err error) {
		result, err = botapi.Call(ctx, s.api, method, params)
		return err
	})
	return result, err
}

// post makes a new message with send, unless its key has been used, and remembers what it stands for.
func (s *session) post(ctx context.Context, out outgoing, send func(context.Context) (*models.Message, error)) error {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(sendGrace, cancel) })()
	return s.call(ctx, sending, func() error {
		s.posting.Lock()
		defer s.posting.Unlock()
		if id, err := s.store.sentAs(ctx, out.key); err != nil || id != 0 {
			return err
		}
		sent, err := send(graceful)
		if err != nil {
			return err
		}
		// While the disk is full this waits, since to give up would be to send the message again.
		if !persist(ctx, "remember a message in Telegram", func() error { return s.store.remember(ctx, sent.ID, out.key, out.about) }) {
			return ctx.Err()
		}
		return nil
	})
}

// subjectOf is store.subjectOf, for a message that may have been answered faster than it was remembered.
func (s *session) subjectOf(ctx context.Context, messageID int) (*subject, error) {
	if about, err := s.store.subjectOf(ctx, messageID); about != nil || err != nil {
		return about, err
	}
	s.posting.Lock()
	defer s.posting.Unlock()
	return s.store.subjectOf(ctx, messageID)
}

// send posts a text that fits in one message. One that Telegram refuses even without its styles is passed over.
func (s *session) send(ctx context.Context, out outgoing, body *styled.Text) error {
	params := &bot.SendMessageParams{
		ChatID:              s.setup.Account.ID,
		Text:                body.String(),
		Entities:            body.Entities(),
		LinkPreviewOptions:  noPreviews,
		DisableNotification: out.silent,
		ReplyMarkup:         keyboard(out.buttons),
	}
	if out.replyTo != 0 {
		params.ReplyParameters = &models.ReplyParameters{MessageID: out.replyTo, AllowSendingWithoutReply: true}
	}
	send := func(ctx context.Context) (*models.Message, error) {
		return botapi.Call(ctx, s.api, (*bot.Bot).SendMessage, params)
	}
	err := s.post(ctx, out, send)
	if botapi.IsRefusal(err) && len(params.Entities) > 0 {
		params.Entities = nil
		err = s.post(ctx, out, send)
	}
	return passOverRefusal(ctx, err)
}

func (s *session) sendPhoto(ctx context.Context, out outgoing, caption, name string, content []byte) error {
	return s.post(ctx, out, func(ctx context.Context) (*models.Message, error) {
		return botapi.Call(ctx, s.api, (*bot.Bot).SendPhoto, &bot.SendPhotoParams{
			ChatID:              s.setup.Account.ID,
			Photo:               &models.InputFileUpload{Filename: name, Data: bytes.NewReader(content)},
			Caption:             caption,
			DisableNotification: out.silent,
		})
	})
}

func (s *session) sendDocument(ctx context.Context, out outgoing, caption, name string, content []byte) error {
	return s.post(ctx, out, func(ctx context.Context) (*models.Message, error) {
		return botapi.Call(ctx, s.api, (*bot.Bot).SendDocument, &bot.SendDocumentParams{
			ChatID:              s.setup.Account.ID,
			Document:            &models.InputFileUpload{Filename: name, Data: bytes.NewReader(content)},
			Caption:             caption,
			DisableNotification: out.silent,
		})
	})
}

// edit replaces a message's text and buttons.
func (s *session) edit(ctx context.Context, messageID int, body *styled.Text, buttons [][]button) error {
	_, err := request(ctx, s, (*bot.Bot).EditMessageText, &bot.EditMessageTextParams{
		ChatID:             s.setup.Account.ID,
		MessageID:          messageID,
		Text:               body.String(),
		Entities:           body.Entities(),
		LinkPreviewOptions: noPreviews,
		ReplyMarkup:        keyboard(buttons),
	})
	return passOverRefusal(ctx, err)
}

func (s *session) editButtons(ctx context.Context, messageID int, buttons [][]button) error {
	_, err := request(ctx, s, (*bot.Bot).EditMessageReplyMarkup, &bot.EditMessageReplyMarkupParams{
		ChatID:      s.setup.Account.ID,
		MessageID:   messageID,
		ReplyMarkup: keyboard(buttons),
	})
	return passOverRefusal(ctx, err)
}

// passOverRefusal keeps what Telegram will never take, such as an edit of a deleted message, from holding up the rest.
func passOverRefusal(ctx context.Context, err error) error {
	if !botapi.IsRefusal(err) {
		return err
	}
	if !strings.Contains(err.Error(), "message is not modified") {
		slog.WarnContext(ctx, "Telegram has refused a message", "error", err)
	}
	return nil
}
