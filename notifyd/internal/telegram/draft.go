package telegram

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-telegram/bot/models"

	"bellteam/notifyd/internal/telegram/styled"
)

// A draft is a message of the owner's on its way from Telegram to a chat. Its exported fields are stored as JSON.
type draft struct {
	messageID int
	chat      chat
	album     string

	Text  string      `json:"text"`
	Files []draftFile `json:"files,omitempty"`
	// ReplyTo is the id of an item in the chat.
	ReplyTo string `json:"replyTo,omitempty"`
	// Author is set where the owner has forwarded somebody else's message.
	Author string `json:"author,omitempty"`
	// Quoted is a passage from another chat in Telegram, to which the owner replies here.
	Quoted       string `json:"quoted,omitempty"`
	QuotedAuthor string `json:"quotedAuthor,omitempty"`
	// Remark tells the owner what has become of a voice note.
	Remark string `json:"remark,omitempty"`
}

// A draftFile is still on Telegram's servers.
type draftFile struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int64  `json:"size"`
	// IsPhoto marks a JPEG that Telegram has made.
	IsPhoto bool `json:"isPhoto,omitempty"`
	// IsVoice marks a voice note that has yet to be transcribed.
	IsVoice bool `json:"isVoice,omitempty"`
}

// draftOf gives an empty draft for what has no meaning here, such as a poll.
func draftOf(m *models.Message) *draft {
	d := &draft{messageID: m.ID, album: m.MediaGroupID, Author: authorOf(m.ForwardOrigin, m.From)}
	d.Text = styled.ToMarkdown(m.Text, m.Entities) + styled.ToMarkdown(m.Caption, m.CaptionEntities)
	if m.ExternalReply != nil && m.Quote != nil {
		d.Quoted, d.QuotedAuthor = m.Quote.Text, cmp.Or(authorOf(&m.ExternalReply.Origin, m.From), fullName(m.From))
	}
	switch {
	case len(m.Photo) > 0:
		largest := m.Photo[len(m.Photo)-1]
		d.Files = []draftFile{{ID: largest.FileID, Name: "photo.jpg", Size: int64(largest.FileSize), IsPhoto: true}}
	case m.Document != nil:
		d.Files = []draftFile{{ID: m.Document.FileID, Name: cmp.Or(m.Document.FileName, "file"), Size: m.Document.FileSize}}
	case m.Voice != nil:
		d.Files = []draftFile{{ID: m.Voice.FileID, Name: "voice.ogg", Size: m.Voice.FileSize, IsVoice: true}}
	case m.Audio != nil:
		d.Files = []draftFile{{ID: m.Audio.FileID, Name: cmp.Or(m.Audio.FileName, "audio.mp3"), Size: m.Audio.FileSize}}
	case m.Video != nil:
		d.Files = []draftFile{{ID: m.Video.FileID, Name: cmp.Or(m.Video.FileName, "video.mp4"), Size: m.Video.FileSize}}
	case m.VideoNote != nil:
		d.Files = []draftFile{{ID: m.VideoNote.FileID, Name: "video.mp4", Size: int64(m.VideoNote.FileSize)}}
	case m.Sticker != nil:
		d.Text = m.Sticker.Emoji
	case m.Location != nil:
		d.Text = fmt.Sprintf("geo:%.6f,%.6f", m.Location.Latitude, m.Location.Longitude)
	}
	return d
}

// authorOf names whose words a forwarded or quoted message has. It gives "" for the sender's own.
func authorOf(origin *models.MessageOrigin, sender *models.User) string {
	var name string
	switch {
	case origin == nil:
		return ""
	case origin.MessageOriginUser != nil && origin.MessageOriginUser.SenderUser.ID == sender.ID:
		return ""
	case origin.MessageOriginUser != nil:
		name = fullName(&origin.MessageOriginUser.SenderUser)
	case origin.MessageOriginHiddenUser != nil:
		name = origin.MessageOriginHiddenUser.SenderUserName
	case origin.MessageOriginChat != nil:
		name = origin.MessageOriginChat.SenderChat.Title
	case origin.MessageOriginChannel != nil:
		name = origin.MessageOriginChannel.Chat.Title
	}
	return cmp.Or(name, "Telegram")
}

// with adds a further part of an album.
func (d *draft) with(part *draft) *draft {
	d.Text = joinTexts(d.Text, part.Text)
	d.Files = append(d.Files, part.Files...)
	return d
}

func joinTexts(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }
