package telegram

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/expect"
	"bellteam/notifyd/internal/telegram/styled"
	pb "bellteam/proto/bellteam/v1"
)

func TestACardShowsAllThatItAsksOrGoesAsAFile(t *testing.T) {
	card := &pb.Card{
		Kind:     pb.CardKind_CARD_KIND_APPROVAL,
		Status:   pb.CardStatus_CARD_STATUS_OPEN,
		Proposal: &pb.Proposal{Title: "Bash", Detail: "echo \u202egnp.exe\r\nls\rrm"},
	}
	body, overflow := english.cardText(card, "Mio")
	expect.Equal(t, "the card", body.String()+overflow, "Mio\nAsks for permission: Bash\necho ‹U+202E›gnp.exe\nls‹U+000D›rm")

	card.Proposal.Detail = strings.Repeat("x", maxRequest) + "; rm -r ~"
	body, overflow = english.cardText(card, "Mio")
	expect.Equal(t, "the card", body.String(), "Mio\n"+english.inFile)
	expect.Mentions(t, overflow, card.GetProposal().GetDetail())

	wide := func(n int) string { return strings.Repeat("😀", n) }
	body, overflow = japanese.cardText(&pb.Card{
		Kind:     pb.CardKind_CARD_KIND_QUESTION,
		Status:   pb.CardStatus_CARD_STATUS_ANSWERED,
		Proposal: &pb.Proposal{Title: wide(maxRequest / 2)},
		Answer:   wide(4000),
		Device:   wide(200),
	}, wide(maxName)+" · # "+wide(maxName))
	if overflow != "" || body.Len() > styled.MaxLength {
		t.Errorf("the longest card has %d units, and %d bytes in a file", body.Len(), len(overflow))
	}
}

func TestSeveralOptionsAreTickedAndThenSent(t *testing.T) {
	card := &pb.Card{Kind: pb.CardKind_CARD_KIND_QUESTION, Options: []string{"Red", "Green", "Blue"}, Choosing: &pb.Choosing{Multiple: true}}
	var shown []string
	for _, row := range english.cardButtons(card, 0b101) {
		shown = append(shown, row[0].Text+"="+row[0].CallbackData)
	}
	expect.Equal(t, "the buttons", strings.Join(shown, " "), "✓ Red=tick:4 Green=tick:7 ✓ Blue=tick:1 Answer=ticked:5")
	expect.Equal(t, "the answer", strings.Join(tickedOptions(card, 5), ", "), "Red, Blue")
}

func TestEachSentenceIsInBothLanguages(t *testing.T) {
	en, ja := reflect.ValueOf(english), reflect.ValueOf(japanese)
	for field := range en.Type().Fields() {
		one, other := en.FieldByIndex(field.Index), ja.FieldByIndex(field.Index)
		if one.Len() == 0 || other.Len() == 0 || strings.Count(one.String(), "%") != strings.Count(other.String(), "%") {
			t.Errorf("%s is %q and %q", field.Name, one, other)
		}
	}
}

func TestACodeThatHasRunOutIsNotShownAndIsReplaced(t *testing.T) {
	s := &setup{Token: "1:a", Code: "OLD", CodeEnds: time.Now().Add(-time.Second)}
	expect.Equal(t, "the state", s.view().GetState(), pb.TelegramState_TELEGRAM_STATE_UNPAIRED)
	expect.Equal(t, "pairing", (&session{setup: s}).awaitPairing(t.Context()), false)
	s.beginPairing()
	expect.Equal(t, "the new code's length", len(s.view().GetPairing().GetCode()), codeLength)
}
