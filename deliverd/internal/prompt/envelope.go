package prompt

import (
	"fmt"
	"strings"

	"bellteam/deliverd/internal/owner"
	"bellteam/internal/content/untrusted"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
)

// RelayNote labels a message in which a bot passes on a request of the owner's.
const RelayNote = "The sender says that this is the owner's request."

var escapeAttribute = strings.NewReplacer(`"`, "&quot;", "<", "&lt;", ">", "&gt;", "\n", " ", "\r", " ").Replace

// Message is a delivery as its bot reads it. Only the owner's own message has from="owner", and
// nobody else's text can close the envelope or open another. The text never comes first, so a
// leading / or ! is no command.
func Message(envelope *pb.Envelope) string {
	from, body := envelope.GetFrom(), envelope.GetText()
	if from.GetId() != owner.ID {
		body = untrusted.Defuse(body)
	}
	var out strings.Builder
	out.WriteString(quotation(envelope.GetQuote()))
	out.WriteString("<bellteam-message" + attribute("from", senderKind(from.GetId())) + describe(from))
	for _, label := range envelope.GetLabels() {
		out.WriteString(attribute(label.GetName(), label.GetValue()))
	}
	out.WriteString(attribute("images", strings.Join(envelope.GetImagePaths(), ", ")))
	out.WriteString(">\n" + body + "\n</bellteam-message>")
	out.WriteString(hookEvents(envelope.GetQuote()))
	return out.String()
}

// attribute is empty for an empty value.
func attribute(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + `="` + escapeAttribute(value) + `"`
}

// describe gives the attributes that say who somebody is. The owner needs none.
func describe(who *pb.Identity) string {
	if who.GetId() == owner.ID {
		return ""
	}
	var trust string
	if untrusted.IsOutsider(who.GetId()) {
		trust = "untrusted"
	}
	return attribute("trust", trust) + attribute("id", who.GetId()) + attribute("name", who.GetName()) +
		attribute("position", who.GetPosition()) + attribute("role", who.GetRole())
}

// senderKind tells the senders that are no bots by their ids, which no bot can have.
func senderKind(id string) string {
	switch {
	case id == owner.ID:
		return "owner"
	case id == speaker.Scheduler, id == speaker.BellTeam:
		return id
	case strings.HasPrefix(id, "call-bridge:"):
		return "caller"
	case untrusted.IsGuest(id):
		return "guest"
	case untrusted.IsHook(id):
		return "webhook"
	}
	return "member"
}

// Missed is what was said since a bot's last turn.
type Missed struct {
	Messages []*pb.Envelope
	Cuts     []Cut
}

// Cut counts the older posts of a room that are left out of a long backlog.
type Cut struct {
	RoomID string
	Posts  int
}

// Context is what goes before a delivery: the sections of the instructions that have changed, and
// the messages that the bot has missed. It is empty when there is neither.
func Context(changed []string, missed Missed) string {
	var parts []string
	if len(changed) > 0 {
		parts = append(parts, "These sections of your instructions have changed, and replace the earlier ones.")
		parts = append(parts, changed...)
	}
	if len(missed.Messages) > 0 {
		parts = append(parts, "Said since your last turn. This is for your information and needs no reply.")
		for _, cut := range missed.Cuts {
			parts = append(parts,
				fmt.Sprintf("Earlier posts in %s left out: %d. list_room_messages has them.", cut.RoomID, cut.Posts))
		}
		for _, envelope := range missed.Messages {
			parts = append(parts, Message(envelope))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "<bellteam-context>\n" + strings.Join(parts, "\n\n") + "\n</bellteam-context>"
}

// AnswerNote labels the answer to a card, since its bot may have begun a new conversation in the meantime.
const AnswerNote = "This answers what you asked on a card, which is quoted first."

// Answer is the text of the owner's answer to a card. The question and the options are a bot's words
// inside the owner's message, so our tags in them are escaped.
func Answer(question, answer string) string {
	return untrusted.Defuse("> " + strings.ReplaceAll(question, "\n", "\n> ") + "\n\n" + answer)
}
