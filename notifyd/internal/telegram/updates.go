package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wait"
	"bellteam/notifyd/internal/telegram/botapi"
	"bellteam/notifyd/internal/telegram/styled"
)

// readUpdates handles each update before it confirms it, until ctx ends or something fails.
func (s *session) readUpdates(ctx context.Context) error {
	for first := true; ; first = false {
		stored, err := s.store.position(ctx, nextUpdate)
		if err != nil {
			return err
		}
		offset := *cmp.Or(stored, new(int64))
		updates, err := s.fetchUpdates(ctx, offset, !first)
		if err != nil {
			return err
		}
		// After an idle week Telegram numbers its updates afresh, perhaps from lower down. An offset that has been
		// confirmed is dropped, since it would then confirm what was never read.
		if len(updates) == 0 && offset != 0 {
			if err := s.store.setPosition(ctx, nextUpdate, 0); err != nil {
				return err
			}
		}
		for _, update := range updates {
			if err := s.handle(ctx, update); err != nil {
				return err
			}
			if err := s.store.setPosition(ctx, nextUpdate, update.ID+1); err != nil {
				return err
			}
		}
	}
}

// fetchUpdates does not wait for an update while there is a problem, so that its end shows at once. Two programs that
// poll one bot only meet while they wait, though, so a conflict is over only after a whole wait.
func (s *session) fetchUpdates(ctx context.Context, offset int64, patient bool) (updates []*models.Update, err error) {
	err = s.call(ctx, receiving, func() (err error) {
		updates, err = s.api.Updates(ctx, offset, patient)
		failed, _ := errors.AsType[*botapi.Error](err)
		patient = failed != nil && failed.Status == http.StatusConflict
		return err
	})
	return updates, err
}

// handle hears only the paired account, in its own chat with the bot. It fails where the update should come again.
func (s *session) handle(ctx context.Context, update *models.Update) (err error) {
	switch tap := update.CallbackQuery; {
	case tap != nil && tap.From.ID == s.setup.Account.ID:
		return s.tapped(rpc.KeyedRequest(ctx, via, tap.ID), tap)
	case s.isOwners(update.Message):
		err = s.received(ctx, update.ID, update.Message)
		if isFinal(err) {
			return s.answer(ctx, update.Message.ID, "failed", fault.From(err).Message)
		}
	case s.isOwners(update.EditedMessage) && update.EditedMessage.Location == nil:
		return s.answer(ctx, update.EditedMessage.ID, "edited", s.words.edited)
	}
	return err
}

func (s *session) isOwners(message *models.Message) bool {
	account := s.setup.Account
	return message != nil && message.From != nil && message.From.ID == account.ID &&
		message.Chat.ID == account.ID && message.ID >= account.CodeMessage
}

// offerCommands fills the menu beside the message box.
func (s *session) offerCommands(ctx context.Context) {
	menu := &bot.SetMyCommandsParams{
		Scope: &models.BotCommandScopeChat{ChatID: s.setup.Account.ID},
		Commands: []models.BotCommand{
			{Command: "chats", Description: s.words.chatsCommand},
			{Command: "stop", Description: s.words.stopCommand},
			{Command: "help", Description: s.words.helpCommand},
		},
	}
	if _, err := request(ctx, s, (*bot.Bot).SetMyCommands, menu); botapi.IsRefusal(err) {
		slog.WarnContext(ctx, "set the Telegram bot's commands", "error", err)
	}
}

func (s *session) received(ctx context.Context, updateID int64, message *models.Message) error {
	about, err := s.addressee(ctx, message)
	if err != nil {
		return err
	}
	// Any other text that begins with a slash, such as a path, is a message. So is a command that was forwarded.
	switch command := s.commandOf(message); {
	case message.ForwardOrigin != nil:
	case message.ID == s.setup.Account.CodeMessage, command == "/help", command == "/start":
		if err := s.answer(ctx, message.ID, "help", s.words.help); err != nil {
			return err
		}
		return s.listChats(ctx, message.ID, s.words.choose)
	case command == "/chats":
		return s.listChats(ctx, message.ID, s.words.choose)
	case command == "/stop":
		return s.stopCommand(ctx, message.ID, about.chat)
	}
	if about.cardID != "" {
		if isTaken, err := s.repliedToCard(ctx, message, about.cardID); isTaken || err != nil {
			return err
		}
	}
	return s.accept(ctx, updateID, message, about)
}

// commandOf gives a message's first word, without the bot's name that a command may end in. So "/stop now" stops.
func (s *session) commandOf(message *models.Message) string {
	first, _, _ := strings.Cut(strings.ToLower(text.OneLine(message.Text)), " ")
	return strings.TrimSuffix(first, "@"+strings.ToLower(s.setup.Username))
}

// addressee gives what a message replies to, or else the chosen chat. Its chat is empty where the owner must be asked.
func (s *session) addressee(ctx context.Context, message *models.Message) (subject, error) {
	if replied := message.ReplyToMessage; replied != nil {
		about, err := s.subjectOf(ctx, replied.ID)
		if err != nil || about == nil {
			return subject{}, err
		}
		if about.chat != "" {
			return *about, nil
		}
	}
	chosen, err := s.store.chosen(ctx)
	return subject{chat: chosen}, err
}

// accept puts a message in the inbox. A reply also chooses its chat for the messages that follow.
func (s *session) accept(ctx context.Context, updateID int64, message *models.Message, about subject) (err error) {
	d := draftOf(message)
	if d.Text == "" && len(d.Files) == 0 {
		if message.PinnedMessage != nil {
			return nil
		}
		return s.answer(ctx, message.ID, "unread", s.words.cannotRead)
	}
	d.chat, d.ReplyTo = about.chat, about.itemID
	chosen, err := s.store.chosen(ctx)
	switch {
	case err != nil:
	case d.chat == "":
		err = s.listChats(ctx, message.ID, s.words.whoIsItFor)
	case d.chat != chosen:
		err = s.switchTo(ctx, message.ID, d.chat)
	}
	if err == nil {
		err = s.store.remember(ctx, message.ID, keyOf(message.ID, "own"), subject{chat: d.chat})
	}
	if err == nil {
		err = s.store.enqueue(ctx, updateID, d)
	}
	wait.Nudge(s.drafted)
	return err
}

// keyOf names one of the things that follow from a message of the owner's.
func keyOf(messageID int, what string) string { return fmt.Sprintf("%d/%s", messageID, what) }

// answer replies to a message of the owner's in BellTeam's own name, once for each topic.
func (s *session) answer(ctx context.Context, messageID int, topic, words string, buttons ...[]button) error {
	return s.send(ctx, outgoing{key: keyOf(messageID, topic), replyTo: messageID, buttons: buttons}, styled.Plain(words))
}

// tapped does what a button says. A button's data is its action, a colon, and the action's argument.
func (s *session) tapped(ctx context.Context, tap *models.CallbackQuery) (err error) {
	var messageID int
	if tap.Message.Message != nil {
		messageID = tap.Message.Message.ID
	} else if tap.Message.InaccessibleMessage != nil {
		messageID = tap.Message.InaccessibleMessage.MessageID
	}
	switch action, argument, _ := strings.Cut(tap.Data, ":"); action {
	case actionChat:
		err = s.chatTapped(ctx, messageID, argument)
	case actionPage:
		page, _ := strconv.Atoi(argument)
		err = s.pageTapped(ctx, messageID, page)
	case actionStop:
		err = s.stopTapped(ctx, messageID, argument)
	default:
		err = s.cardTapped(ctx, messageID, action, argument)
	}
	if err != nil && !isFinal(err) {
		return err
	}
	// This ends the button's spinner. Telegram refuses it for a tap of long ago, which has been carried out all the same.
	receipt := &bot.AnswerCallbackQueryParams{CallbackQueryID: tap.ID}
	if err != nil {
		receipt.Text = text.Cut(fault.From(err).Message, maxToast)
	}
	_, _ = botapi.Call(ctx, s.api, (*bot.Bot).AnswerCallbackQuery, receipt)
	return nil
}

// maxToast keeps a tap's answer within Telegram's 200 characters.
const maxToast = 190
