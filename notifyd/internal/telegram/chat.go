package telegram

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wait"
	"bellteam/notifyd/internal/telegram/botapi"
	"bellteam/notifyd/internal/telegram/styled"
	pb "bellteam/proto/bellteam/v1"
)

const (
	actionChat = "chat"
	actionPage = "page"
	actionStop = "stop"

	chatsPerPage = 20
	// typingEvery renews a mark that Telegram shows for five seconds.
	typingEvery = 4 * time.Second
)

// A chat is a bot's conversation, "bots/ID", or a room, "rooms/ID".
type chat string

// chatOf gives the room if there is one, and else the bot's.
func chatOf(botID, roomID string) chat {
	switch {
	case roomID != "":
		return chat("rooms/" + roomID)
	case botID != "":
		return chat("bots/" + botID)
	}
	return ""
}

// ids leaves one of the two empty.
func (c chat) ids() (botID, roomID string) {
	if id, isRoom := strings.CutPrefix(string(c), "rooms/"); isRoom {
		return "", id
	}
	return strings.TrimPrefix(string(c), "bots/"), ""
}

// tag stands for the chat in a button, whose 64 bytes of data are too few for some ids.
func (c chat) tag() string { return rpc.DeriveID(string(c)) }

// An entry is a chat as the list has it.
type entry struct {
	chat chat
	name string
	// working has the ids of the bots that are at work in it.
	working []string
}

func roomTitle(name string) string { return "# " + name }

func (s *session) botEntries(ctx context.Context) (entries []entry, err error) {
	listed, err := s.bots.ListBots(ctx, &pb.ListBotsRequest{})
	for _, one := range listed.GetBots() {
		e := entry{chat: chatOf(one.GetId(), ""), name: one.GetProfile().GetName()}
		if one.GetWorking() {
			e.working = []string{one.GetId()}
		}
		entries = append(entries, e)
	}
	return entries, err
}

// entries gives the bots, and then the rooms that take posts.
func (s *session) entries(ctx context.Context) ([]entry, error) {
	entries, err := s.botEntries(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := s.rooms.ListRooms(ctx, &pb.ListRoomsRequest{})
	for _, one := range listed.GetRooms() {
		if profile := one.GetRoom().GetProfile(); profile.GetStatus() != "archived" {
			entries = append(entries, entry{chatOf("", one.GetRoom().GetId()), roomTitle(profile.GetName()), one.GetWorkingIds()})
		}
	}
	return entries, err
}

// entryOf gives the chat with this tag.
func (s *session) entryOf(ctx context.Context, tag string) (entry, error) {
	// The bots come first, so that they can be reached while roomd is down.
	for _, list := range []func(context.Context) ([]entry, error){s.botEntries, s.entries} {
		entries, err := list(ctx)
		if err != nil {
			return entry{}, err
		}
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.chat.tag() == tag }); i >= 0 {
			return entries[i], nil
		}
	}
	return entry{}, fault.NotFound("TELEGRAM_CHAT_GONE", "%s", s.words.chatGone)
}

// listChats answers a message with a button for each chat.
func (s *session) listChats(ctx context.Context, messageID int, question string) error {
	buttons, err := s.chatButtons(ctx, 0)
	if err != nil {
		return err
	}
	if len(buttons) == 0 {
		question = s.words.noChats
	}
	return s.answer(ctx, messageID, "chats", question, buttons...)
}

func (s *session) chatButtons(ctx context.Context, page int) ([][]button, error) {
	chosen, err := s.store.chosen(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := s.entries(ctx)
	if page < 0 || page*chatsPerPage >= len(entries) {
		page = 0
	}
	var buttons []button
	for _, e := range entries[page*chatsPerPage : min((page+1)*chatsPerPage, len(entries))] {
		buttons = append(buttons, newButton(ticked(e.name, e.chat == chosen), actionChat, e.chat.tag()))
	}
	rows := slices.Collect(slices.Chunk(buttons, 2))
	if len(entries) > chatsPerPage {
		rows = append(rows, []button{newButton(s.words.more, actionPage, page+1)})
	}
	return rows, err
}

func (s *session) pageTapped(ctx context.Context, messageID, page int) error {
	buttons, err := s.chatButtons(ctx, page)
	if err != nil {
		return err
	}
	return s.editButtons(ctx, messageID, buttons)
}

func (s *session) chatTapped(ctx context.Context, messageID int, tag string) error {
	chosen, err := s.entryOf(ctx, tag)
	if err != nil {
		return err
	}
	if err := s.store.choose(ctx, chosen.chat); err != nil {
		return err
	}
	wait.Nudge(s.drafted)
	// The list turns into a line about that chat, and a reply to the line goes there.
	if err := s.store.remember(ctx, messageID, keyOf(messageID, "chosen"), subject{chat: chosen.chat}); err != nil {
		return err
	}
	return s.edit(ctx, messageID, styled.Plain(fmt.Sprintf(s.words.chosen, chosen.name)), nil)
}

// switchTo chooses the chat that a message has replied to, and says so.
func (s *session) switchTo(ctx context.Context, messageID int, to chat) error {
	chosen, err := s.entryOf(ctx, to.tag())
	if err != nil {
		return err
	}
	line := outgoing{key: keyOf(messageID, "switched"), about: subject{chat: to}, silent: true}
	if err := s.send(ctx, line, styled.Plain(fmt.Sprintf(s.words.chosen, chosen.name))); err != nil {
		return err
	}
	return s.store.choose(ctx, to)
}

// stopCommand stops the work in a chat. If it has none, the owner gets a button for each bot that works elsewhere.
func (s *session) stopCommand(ctx context.Context, messageID int, in chat) error {
	if answered, err := s.store.sentAs(ctx, keyOf(messageID, "stop")); err != nil || answered != 0 {
		return err
	}
	outcome, err := s.stopWork(ctx, in.tag())
	if err != nil {
		return err
	}
	if outcome != "" {
		return s.answer(ctx, messageID, "stop", outcome)
	}
	bots, err := s.botEntries(ctx)
	if err != nil {
		return err
	}
	var buttons [][]button
	for _, e := range bots {
		if len(e.working) > 0 {
			buttons = append(buttons, []button{newButton(fmt.Sprintf(s.words.stopNamed, e.name), actionStop, e.chat.tag())})
		}
	}
	if len(buttons) == 0 {
		return s.answer(ctx, messageID, "stop", s.words.nobodyWorks)
	}
	return s.answer(ctx, messageID, "stop", s.words.othersWork, buttons...)
}

// stopTapped takes the buttons away, so that none stops later work.
func (s *session) stopTapped(ctx context.Context, messageID int, tag string) error {
	key := keyOf(messageID, "stopped")
	if done, err := s.store.sentAs(ctx, key); err != nil || done != 0 {
		return err
	}
	outcome, err := s.stopWork(ctx, tag)
	if err != nil {
		return err
	}
	if err := s.edit(ctx, messageID, styled.Plain(cmp.Or(outcome, s.words.finished)), nil); err != nil {
		return err
	}
	return s.store.remember(ctx, messageID, key, subject{})
}

// stopWork says what it has stopped in a chat, or gives "" if there was nothing.
func (s *session) stopWork(ctx context.Context, tag string) (outcome string, err error) {
	in, err := s.entryOf(ctx, tag)
	if isFinal(err) {
		return "", nil
	}
	botID, roomID := in.chat.ids()
	if botID != "" {
		in.working = []string{botID} // One that is still starting has something to stop, too.
	}
	for _, id := range in.working {
		stopped, err := s.control.StopBot(ctx, &pb.StopBotRequest{BotId: id, RoomId: roomID})
		if err != nil {
			return "", err
		}
		if stopped.GetStopped() {
			outcome = fmt.Sprintf(s.words.stopped, in.name)
		}
	}
	return outcome, err
}

// showTyping marks the chat as typing, from a message of the owner's until the work in the chosen chat has ended.
func (s *session) showTyping(ctx context.Context) {
	mark := &bot.SendChatActionParams{ChatID: s.setup.Account.ID, Action: models.ChatActionTyping}
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.written:
		}
		for s.isChosenAtWork(ctx) && time.Now().UnixMilli() > s.quietUntil.Load() {
			_, _ = botapi.Call(ctx, s.api, (*bot.Bot).SendChatAction, mark) // It is only a hint.
			wait.For(ctx, typingEvery)
		}
	}
}

// isChosenAtWork is false for a bot that waits for the owner's answer, which can take days.
func (s *session) isChosenAtWork(ctx context.Context) bool {
	chosen, _ := s.store.chosen(ctx)
	in, _ := s.entryOf(ctx, chosen.tag())
	open, _ := s.cards.ListCards(ctx, &pb.ListCardsRequest{})
	return slices.ContainsFunc(in.working, func(id string) bool {
		return !slices.ContainsFunc(open.GetCards(), func(card *pb.Card) bool { return card.GetBotId() == id })
	})
}
