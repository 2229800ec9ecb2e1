package telegram

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
)

// keptMessages is how many messages can be replied to.
const keptMessages = 10_000

// The names in telegram_progress, besides the daemons' own for their change logs.
const (
	nextUpdate = "update"
	chosenChat = "chat"
)

// store has the tables of one pairing.
type store struct{ log *changelog.Log }

func (s store) clear(ctx context.Context) error {
	return s.log.Write(ctx, func(tx *changelog.Tx) error {
		return cmp.Or(
			tx.Exec(ctx, `DELETE FROM telegram_progress`),
			tx.Exec(ctx, `DELETE FROM telegram_inbox`),
			tx.Exec(ctx, `DELETE FROM telegram_messages`))
	})
}

// position is nil until it has been set.
func (s store) position(ctx context.Context, name string) (*int64, error) {
	return sqlite.One[*int64](ctx, s.log, `SELECT (SELECT value FROM telegram_progress WHERE name = ?)`, name)
}

const setProgress = `REPLACE INTO telegram_progress (name, value) VALUES (?, ?)`

func (s store) setPosition(ctx context.Context, name string, position int64) error {
	return s.log.Exec(ctx, setProgress, name, position)
}

// chosen gives the chat to which the owner's messages go, or "".
func (s store) chosen(ctx context.Context) (chat, error) {
	return sqlite.First(sqlite.All(ctx, s.log, sqlite.Column[chat], `SELECT value FROM telegram_progress WHERE name = ?`, chosenChat))
}

// choose also addresses the messages that wait for a choice.
func (s store) choose(ctx context.Context, to chat) error {
	return s.log.Write(ctx, func(tx *changelog.Tx) error {
		return cmp.Or(
			tx.Exec(ctx, setProgress, chosenChat, to),
			tx.Exec(ctx, `UPDATE telegram_inbox SET chat = ? WHERE chat = ''`, to))
	})
}

// A subject is what a message in Telegram stands for. What BellTeam says about itself has the zero subject.
type subject struct {
	chat           chat
	itemID, cardID string
}

func (s store) remember(ctx context.Context, messageID int, key string, about subject) error {
	return s.log.Write(ctx, func(tx *changelog.Tx) error {
		return cmp.Or(
			tx.Exec(ctx, `REPLACE INTO telegram_messages (message_id, key, chat, item_id, card_id) VALUES (?, ?, ?, ?, ?)`,
				messageID, key, about.chat, about.itemID, about.cardID),
			tx.Exec(ctx, `DELETE FROM telegram_messages WHERE position <= (SELECT max(position) FROM telegram_messages) - ?`, keptMessages))
	})
}

// sentAs gives the id of the message that was sent under a key, or 0.
func (s store) sentAs(ctx context.Context, key string) (int, error) {
	return sqlite.First(sqlite.All(ctx, s.log, sqlite.Column[int], `SELECT message_id FROM telegram_messages WHERE key = ?`, key))
}

// subjectOf gives nil for a message that is not known.
func (s store) subjectOf(ctx context.Context, messageID int) (*subject, error) {
	return sqlite.First(sqlite.All(ctx, s.log, func(rows *sql.Rows) (*subject, error) {
		about := new(subject)
		return about, rows.Scan(&about.chat, &about.itemID, &about.cardID)
	}, `SELECT chat, item_id, card_id FROM telegram_messages WHERE message_id = ?`, messageID))
}

const selectDrafts = `SELECT message_id, chat, album, draft FROM telegram_inbox `

func scanDraft(rows *sql.Rows) (*draft, error) {
	d := new(draft)
	var content []byte
	if err := rows.Scan(&d.messageID, &d.chat, &d.album, &content); err != nil {
		return nil, err
	}
	return d, json.Unmarshal(content, d)
}

// enqueue puts a draft in the inbox, or adds it to its album there. Its update is done with that, and never comes again.
func (s store) enqueue(ctx context.Context, updateID int64, d *draft) error {
	return s.log.Write(ctx, func(tx *changelog.Tx) error {
		album, err := sqlite.First(sqlite.All(ctx, tx, scanDraft, selectDrafts+`WHERE album = ? AND album != ''`, d.album))
		if err != nil {
			return err
		}
		if album != nil {
			d = album.with(d)
		}
		content, err := json.Marshal(d)
		if err != nil {
			return err
		}
		return cmp.Or(
			tx.Exec(ctx, `REPLACE INTO telegram_inbox (message_id, chat, album, draft) VALUES (?, ?, ?, ?)`,
				d.messageID, d.chat, d.album, string(content)),
			tx.Exec(ctx, setProgress, nextUpdate, updateID+1))
	})
}

// waitingChats gives those that have something in the inbox.
func (s store) waitingChats(ctx context.Context) ([]chat, error) {
	return sqlite.All(ctx, s.log, sqlite.Column[chat], `SELECT DISTINCT chat FROM telegram_inbox WHERE chat != ''`)
}

// oldest gives a chat's next draft, or nil.
func (s store) oldest(ctx context.Context, to chat) (*draft, error) {
	return sqlite.First(sqlite.All(ctx, s.log, scanDraft, selectDrafts+`WHERE chat = ? ORDER BY message_id LIMIT 1`, to))
}

// closeAlbum makes any later part a message of its own.
func (s store) closeAlbum(ctx context.Context, d *draft) error {
	return s.log.Exec(ctx, `UPDATE telegram_inbox SET album = '' WHERE message_id = ?`, d.messageID)
}

func (s store) rewrite(ctx context.Context, d *draft) error {
	content, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return s.log.Exec(ctx, `UPDATE telegram_inbox SET draft = ? WHERE message_id = ?`, string(content), d.messageID)
}

func (s store) dequeue(ctx context.Context, d *draft) error {
	return s.log.Exec(ctx, `DELETE FROM telegram_inbox WHERE message_id = ?`, d.messageID)
}
