package telegramtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"image"
	_ "image/gif" // The formats of a photo.
	_ "image/jpeg"
	_ "image/png"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The limits of the Bot API. Those of text are in UTF-16 code units.
const (
	maxText         = 4096
	maxCaption      = 1024
	maxToast        = 200
	maxButtonData   = 64
	maxPhotoBytes   = 10 << 20
	maxPhotoRatio   = 20
	maxFetchedBytes = 20 << 20
)

// methods are called with the lock held.
var methods = map[string]func(*API, *http.Request) (any, *Trouble){
	"getMe": func(*API, *http.Request) (any, *Trouble) {
		return Object{"id": botID, "is_bot": true, "first_name": "Bell", "username": Username}, nil
	},
	"setMyCommands":          func(*API, *http.Request) (any, *Trouble) { return true, nil },
	"sendChatAction":         func(*API, *http.Request) (any, *Trouble) { return true, nil },
	"getUpdates":             (*API).getUpdatesLocked,
	"getFile":                (*API).getFileLocked,
	"sendMessage":            func(a *API, r *http.Request) (any, *Trouble) { return a.sendLocked(r, "") },
	"sendPhoto":              func(a *API, r *http.Request) (any, *Trouble) { return a.sendLocked(r, "photo") },
	"sendDocument":           func(a *API, r *http.Request) (any, *Trouble) { return a.sendLocked(r, "document") },
	"editMessageText":        func(a *API, r *http.Request) (any, *Trouble) { return a.editLocked(r, true) },
	"editMessageReplyMarkup": func(a *API, r *http.Request) (any, *Trouble) { return a.editLocked(r, false) },
	"deleteMessage":          (*API).deleteLocked,
	"answerCallbackQuery":    (*API).answerTapLocked,
}

// A Message is one in a chat with the bot, as it now stands.
type Message struct {
	ID      int
	ChatID  int64
	FromBot bool
	// Text is also a caption.
	Text     string
	Entities []Entity
	Buttons  [][]Button
	// Media is "photo", "document" or empty.
	Media    string
	FileName string
	File     []byte
	ReplyTo  int
	Silent   bool
	// Previews says that Telegram would fetch a link in it.
	Previews bool
	Deleted  bool
}

// An Entity gives a range of a text a style.
type Entity struct {
	Type           string
	Offset, Length int
}

// A Button stands below a message.
type Button struct {
	Text string
	Data string `json:"callback_data"`
}

func (m *Message) object() Object {
	return Object{"message_id": m.ID, "date": 1_800_000_000, "chat": Object{"id": m.ChatID, "type": "private"}, "text": m.Text}
}

func length(text string) int { return len(utf16.Encode([]rune(text))) }

func (a *API) addLocked(m *Message) *Message {
	a.messages = append(a.messages, m)
	m.ID = len(a.messages)
	return m
}

func (a *API) sendLocked(r *http.Request, media string) (any, *Trouble) {
	m := &Message{FromBot: true, Media: media, Silent: r.FormValue("disable_notification") == "true"}
	m.ChatID, _ = strconv.ParseInt(r.FormValue("chat_id"), 10, 64)
	switch account := a.accounts[m.ChatID]; {
	case account == nil:
		return nil, badRequest("chat not found")
	case account.blocks:
		return nil, &Trouble{Status: http.StatusForbidden, Description: "Forbidden: bot was blocked by the user"}
	}
	var reply struct {
		MessageID int `json:"message_id"`
	}
	_ = json.Unmarshal([]byte(r.FormValue("reply_parameters")), &reply)
	m.ReplyTo = reply.MessageID
	read := m.readText
	if media != "" {
		read = m.readMedia
	}
	if trouble := cmp.Or(read(r), m.readButtons(r)); trouble != nil {
		return nil, trouble
	}
	return a.addLocked(m).object(), nil
}

func (m *Message) readText(r *http.Request) *Trouble {
	m.Text, m.Entities = r.FormValue("text"), nil
	m.Previews = !strings.Contains(r.FormValue("link_preview_options"), `"is_disabled":true`)
	if given := r.FormValue("entities"); given != "" && json.Unmarshal([]byte(given), &m.Entities) != nil {
		return badRequest("can't parse entities JSON object")
	}
	units := utf16.Encode([]rune(m.Text))
	for _, entity := range m.Entities {
		for _, edge := range []int{entity.Offset, entity.Offset + entity.Length} {
			if edge < 0 || edge > len(units) {
				return badRequest("entity ends after the end of the text")
			} else if edge < len(units) && units[edge]&0xFC00 == 0xDC00 {
				return badRequest("entity ends in a middle of a UTF-16 symbol")
			}
		}
	}
	switch {
	case strings.TrimSpace(m.Text) == "":
		return badRequest("message text is empty")
	case len(units) > maxText:
		return badRequest("message is too long")
	}
	return nil
}

func (m *Message) readMedia(r *http.Request) *Trouble {
	file, header, err := r.FormFile(m.Media)
	if err != nil {
		return badRequest("there is no " + m.Media + " in the request")
	}
	defer file.Close()
	m.Text, m.FileName = r.FormValue("caption"), header.Filename
	m.File, _ = io.ReadAll(file)
	switch size, _, err := image.DecodeConfig(bytes.NewReader(m.File)); {
	case length(m.Text) > maxCaption:
		return badRequest("message caption is too long")
	case len(m.File) == 0:
		return badRequest("file must be non-empty")
	case m.Media != "photo":
	case err != nil, len(m.File) > maxPhotoBytes:
		return badRequest("IMAGE_PROCESS_FAILED")
	case size.Width+size.Height > 10_000, max(size.Width, size.Height) > maxPhotoRatio*min(size.Width, size.Height):
		return badRequest("PHOTO_INVALID_DIMENSIONS")
	}
	return nil
}

func (m *Message) readButtons(r *http.Request) *Trouble {
	var markup struct {
		Rows [][]Button `json:"inline_keyboard"`
	}
	if given := r.FormValue("reply_markup"); given != "" && (json.Unmarshal([]byte(given), &markup) != nil || markup.Rows == nil) {
		return badRequest("can't parse reply keyboard markup JSON object")
	}
	m.Buttons = markup.Rows
	for _, button := range slices.Concat(m.Buttons...) {
		if button.Data == "" || len(button.Data) > maxButtonData {
			return badRequest("BUTTON_DATA_INVALID")
		}
	}
	return nil
}

func (a *API) findLocked(r *http.Request) *Message {
	id, _ := strconv.Atoi(r.FormValue("message_id"))
	if id < 1 || id > len(a.messages) || a.messages[id-1].Deleted || strconv.FormatInt(a.messages[id-1].ChatID, 10) != r.FormValue("chat_id") {
		return nil
	}
	return a.messages[id-1]
}

func (a *API) editLocked(r *http.Request, withText bool) (any, *Trouble) {
	m := a.findLocked(r)
	if m == nil {
		return nil, badRequest("message to edit not found")
	} else if !m.FromBot {
		return nil, badRequest("message can't be edited")
	}
	edited := *m
	trouble := edited.readButtons(r)
	if withText {
		trouble = cmp.Or(trouble, edited.readText(r))
	}
	if trouble != nil {
		return nil, trouble
	}
	if reflect.DeepEqual(edited, *m) {
		return nil, badRequest("message is not modified: specified new message content and reply markup are exactly the same " +
			"as a current content and reply markup of the message")
	}
	*m = edited
	return m.object(), nil
}

func (a *API) deleteLocked(r *http.Request) (any, *Trouble) {
	m := a.findLocked(r)
	if m == nil {
		return nil, badRequest("message to delete not found")
	}
	m.Deleted = true
	return true, nil
}

func (a *API) answerTapLocked(r *http.Request) (any, *Trouble) {
	id, toast := r.FormValue("callback_query_id"), r.FormValue("text")
	if answer, isKnown := a.taps[id]; !isKnown || answer != nil {
		return nil, badRequest("query is too old and response timeout expired or query ID is invalid")
	} else if length(toast) > maxToast {
		return nil, badRequest("MESSAGE_TOO_LONG")
	}
	a.taps[id] = &toast
	return true, nil
}

func (a *API) getFileLocked(r *http.Request) (any, *Trouble) {
	id := r.FormValue("file_id")
	content, isKept := a.files[id]
	if !isKept {
		return nil, badRequest("invalid file_id")
	} else if len(content) > maxFetchedBytes {
		return nil, badRequest("file is too big")
	}
	return Object{"file_id": id, "file_unique_id": id, "file_size": len(content), "file_path": "documents/" + id}, nil
}
