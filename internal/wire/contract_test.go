package wire_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

func TestAnItemsRepeatedFieldsAreMadeAsItIsWritten(t *testing.T) {
	answered := &pb.Card{Kind: pb.CardKind_CARD_KIND_QUESTION, Status: pb.CardStatus_CARD_STATUS_ANSWERED, Answer: "yes"}
	for want, item := range map[string]*pb.Item{
		`"image":false`: {},
		`"image":true,"image_count":2,"image_url":"a","image_urls":["a","b"]`: {ImageCount: 2, ImageUrls: []string{"a", "b"}},
		`"secret_request":{"id":"s"`:                                          {Card: &pb.Card{Id: "s", Kind: pb.CardKind_CARD_KIND_SECRET}},
		// v0.1 stored this field, which is out of date once the card is answered.
		`"owner_question":{"id":""`: {Card: answered, OwnerQuestion: &pb.OwnerQuestion{Id: "stale"}},
	} {
		before := proto.CloneOf(item)
		for _, holder := range []proto.Message{&pb.GetMessageResponse{Item: item}, &pb.ToolItem{Item: item}} {
			if got := string(wire.Marshal(holder)); !strings.Contains(got, want) {
				t.Errorf("%s lacks %s", got, want)
			}
		}
		if !proto.Equal(item, before) {
			t.Errorf("writing changed the item to %v", item)
		}
	}
}

func TestAFailedTurnsCodeIsWrittenUnderItsPublicName(t *testing.T) {
	for stored, want := range map[string]string{
		"TURN_ERROR": "AITERM_TURN_ERROR", "TURN_RATE_LIMITED": "AITERM_TURN_RATE_LIMITED",
		"AITERM_TURN_ERROR": "AITERM_TURN_ERROR", "TURN_UNDER_WAY": "TURN_UNDER_WAY",
	} {
		for _, holder := range []proto.Message{
			&pb.Fault{Code: stored}, &pb.Item{Reason: stored}, &pb.MemberDelivery{Reason: stored}, &pb.ScheduleRun{Reason: stored},
			&pb.QueueItem{Reason: stored}, &pb.ExtraSeat{Reason: stored},
		} {
			if got := string(wire.Marshal(holder)); !strings.Contains(got, `"`+want+`"`) {
				t.Errorf("%s lacks %s", got, want)
			}
		}
	}
	if got := string(wire.Marshal(&pb.Proposal{Reason: "TURN_ERROR"})); strings.Contains(got, "AITERM") {
		t.Errorf("a bot's words became %s", got)
	}
}
