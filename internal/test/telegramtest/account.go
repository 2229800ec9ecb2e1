package telegramtest

import (
	"maps"
	"strconv"
)

// An Account is a person with Telegram's app.
type Account struct {
	api    *API
	id     int64
	user   Object
	blocks bool // Guarded by the API's lock.
}

// NewAccount gives somebody who has opened the bot's chat.
func (a *API) NewAccount(username, language string) *Account {
	a.mu.Lock()
	defer a.mu.Unlock()
	id := int64(5_000_000_000 + len(a.accounts))
	user := Object{"id": id, "is_bot": false, "first_name": username, "username": username, "language_code": language}
	a.accounts[id] = &Account{api: a, id: id, user: user}
	return a.accounts[id]
}

// Say sends a text, with any further fields of a message.
func (p *Account) Say(text string, fields ...Object) Message {
	p.api.mu.Lock()
	defer p.api.mu.Unlock()
	m := p.api.addLocked(&Message{ChatID: p.id, Text: text})
	sent := m.object()
	sent["from"] = p.user
	for _, more := range fields {
		maps.Copy(sent, more)
	}
	p.api.pushLocked("message", sent)
	return *m
}

// Reply is Say, in reply to a message.
func (p *Account) Reply(to Message, text string) Message {
	return p.Say(text, Object{"reply_to_message": to.object()})
}

// Edit changes a message that the account has sent.
func (p *Account) Edit(m Message, text string) {
	p.api.mu.Lock()
	defer p.api.mu.Unlock()
	edited := m.object()
	edited["from"], edited["text"] = p.user, text
	p.api.pushLocked("edited_message", edited)
}

// Upload keeps a file, and gives the object by which a message names it.
func (p *Account) Upload(name string, content []byte) Object {
	p.api.mu.Lock()
	defer p.api.mu.Unlock()
	id := "file-" + strconv.Itoa(len(p.api.files))
	p.api.files[id] = content
	return Object{"file_id": id, "file_unique_id": id, "file_name": name, "file_size": len(content)}
}

// Press taps a button of a message. toast gives the bot's answer to that, or nil while there is none.
func (p *Account) Press(m Message, button Button) (toast func() *string) {
	p.api.mu.Lock()
	defer p.api.mu.Unlock()
	id := strconv.Itoa(len(p.api.taps) + 1)
	p.api.taps[id] = nil
	p.api.pushLocked("callback_query", Object{"id": id, "from": p.user, "message": m.object(), "chat_instance": "1", "data": button.Data})
	return func() *string {
		p.api.mu.Lock()
		defer p.api.mu.Unlock()
		return p.api.taps[id]
	}
}

// Block blocks the bot, or ends that.
func (p *Account) Block(blocks bool) {
	p.api.mu.Lock()
	defer p.api.mu.Unlock()
	p.blocks = blocks
}

// Chat gives the account's chat with the bot, oldest first.
func (p *Account) Chat() (messages []Message) {
	p.api.mu.Lock()
	defer p.api.mu.Unlock()
	for _, m := range p.api.messages {
		if m.ChatID == p.id && !m.Deleted {
			messages = append(messages, *m)
		}
	}
	return messages
}
