// Package styled makes text as Telegram takes it: plain characters, and entities that give ranges of them a style.
// Nothing is parsed on Telegram's side, so nothing needs escaping. All lengths are in UTF-16 code units.
package styled

import (
	"slices"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"
)

// The limits of one message. Telegram drops the entities past the hundredth.
const (
	MaxLength   = 4096
	maxEntities = 100
)

// The styles.
const (
	Bold   = models.MessageEntityTypeBold
	Italic = models.MessageEntityTypeItalic
	Code   = models.MessageEntityTypeCode
	Block  = models.MessageEntityTypePre
)

// Text is built from its start to its end. The zero Text is empty.
type Text struct {
	units []uint16
	// entities are in the order in which they begin, an outer one before those within it.
	entities []models.MessageEntity
}

// Plain gives words that have no style.
func Plain(words string) *Text { return new(Text).Add(words) }

func (t *Text) Len() int { return len(t.units) }

func (t *Text) String() string { return string(utf16.Decode(t.units)) }

// Entities leaves out those that cover nothing.
func (t *Text) Entities() []models.MessageEntity {
	return slices.DeleteFunc(slices.Clone(t.entities), func(entity models.MessageEntity) bool { return entity.Length == 0 })
}

// Add appends words as they are.
func (t *Text) Add(words string) *Text {
	for _, r := range words {
		t.units = utf16.AppendRune(t.units, r)
	}
	return t
}

// AddAs appends words in one style.
func (t *Text) AddAs(style models.MessageEntityType, words string) *Text {
	t.within(models.MessageEntity{Type: style}, func() { t.Add(words) })
	return t
}

// Join appends another text.
func (t *Text) Join(other *Text) *Text {
	for _, entity := range other.entities {
		entity.Offset += t.Len()
		t.entities = append(t.entities, entity)
	}
	t.units = append(t.units, other.units...)
	return t
}

// within makes an entity cover what write appends.
func (t *Text) within(entity models.MessageEntity, write func()) {
	entity.Offset = t.Len()
	at := len(t.entities)
	t.entities = append(t.entities, entity)
	write()
	t.entities[at].Length = t.Len() - entity.Offset
}

// Split gives parts of at most limit units, each with room for one more entity. A part ends at a line's end where one
// is near, else at a space, and never within a character. A style goes on in the next part. No part is blank.
func (t *Text) Split(limit int) (parts []*Text) {
	ahead := t.Entities()
	var open []models.MessageEntity
	for start := 0; start < t.Len(); {
		end := t.cut(start, limit)
		for len(ahead) > 0 && ahead[0].Offset < end {
			if len(open) >= maxEntities-1 && ahead[0].Offset > start {
				end = ahead[0].Offset
				break
			}
			open, ahead = append(open, ahead[0]), ahead[1:]
		}
		part := &Text{units: slices.Clip(t.units[start:end])}
		for _, entity := range open {
			from, to := max(entity.Offset, start), min(entity.Offset+entity.Length, end)
			entity.Offset, entity.Length = from-start, to-from
			part.entities = append(part.entities, entity)
		}
		if slices.ContainsFunc(part.units, func(unit uint16) bool { return unit > ' ' }) {
			parts = append(parts, part)
		}
		open = slices.DeleteFunc(open, func(entity models.MessageEntity) bool { return entity.Offset+entity.Length <= end })
		start = end
	}
	return parts
}

// cut gives the end of the part that begins at start.
func (t *Text) cut(start, limit int) int {
	end := start + limit
	if end >= t.Len() {
		return t.Len()
	}
	for _, gap := range []uint16{'\n', ' '} {
		for at := end; at > start+limit/2; at-- {
			if t.units[at-1] == gap {
				return at
			}
		}
	}
	if isSecondHalf := t.units[end]&0xFC00 == 0xDC00; isSecondHalf {
		return end - 1
	}
	return end
}
