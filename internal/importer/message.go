package importer

import (
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "bellteam/proto/bellteam/v1"
)

// Message is what the records of the direct log and of a room's have in common.
type Message struct {
	Schema      string    `json:"schema"`
	At          time.Time `json:"at"`
	Message     string    `json:"message"`
	Image       bool      `json:"image"`
	ImageCount  int32     `json:"image_count"`
	ImageAsset  *asset    `json:"image_asset"`
	ImageAssets []asset   `json:"image_assets"`
	FileAssets  []asset   `json:"file_assets"`
	ReplyTo     *quote    `json:"reply_to"`
	Target      string    `json:"target"`
	Delivery    string    `json:"delivery"`
}

// A quote is the part of an earlier message that a reply is about.
type quote struct {
	ID        string   `json:"id"`
	Available bool     `json:"available"`
	Sender    Identity `json:"sender"`
	Text      string   `json:"text"`
	Truncated bool     `json:"truncated"`
}

// convert gives nil for a quote that has no words.
func (q *quote) convert() *pb.Quote {
	if q == nil || q.Text == "" {
		return nil
	}
	converted := &pb.Quote{Sender: &pb.Identity{Id: q.Sender.ID, Name: q.Sender.Name}, Text: q.Text}
	if q.Available {
		converted.MessageId = q.ID
	}
	if q.Truncated {
		converted.Text += "…"
	}
	return converted
}

// Item gives a message's text, images and files. An image whose file has gone is only counted.
func (im *Import) Item(at Place, id string, m *Message) *pb.Item {
	assets := m.ImageAssets
	if len(assets) == 0 && m.ImageAsset != nil {
		assets = []asset{*m.ImageAsset}
	}
	item := &pb.Item{Id: id, Kind: pb.ItemKind_ITEM_KIND_MESSAGE, At: timestamp(m.At), Message: m.Message, Quote: m.ReplyTo.convert()}
	if m.Image || len(assets) > 0 {
		item.ImageCount = max(m.ImageCount, int32(len(assets)), 1)
	}
	for _, a := range assets {
		if isImageName(a.File) && im.hasFile(a) {
			item.ImageUrls = append(item.ImageUrls, "/api/message-images/"+a.Owner+"/"+a.File)
		} else {
			im.RemarkAlike(at, "the file of an image is gone, so the message only says that it had one")
		}
	}
	for _, a := range m.FileAssets {
		if !im.hasFile(a) {
			im.RemarkAlike(at, "an attached file is gone, so the message has only its name")
		}
		item.Files = append(item.Files, im.attach(a))
	}
	return item
}

// timestamp is nil for a time that is missing.
func timestamp(t time.Time) *timestamppb.Timestamp {
	if at := timestamppb.New(t); !t.IsZero() && at.IsValid() {
		return at
	}
	return nil
}

// IsBlank reports whether an item would show as an empty bubble.
func IsBlank(item *pb.Item) bool {
	return strings.TrimSpace(item.GetMessage()+item.GetQuote().GetText()) == "" && item.GetImageCount() == 0 && len(item.GetFiles()) == 0
}

// Outcome ends a delivery by the last state that was logged for it. One that was still
// under way counts as failed, since nothing will resume it.
func Outcome(state string) (pb.DeliveryState, *pb.Fault) {
	switch strings.ToLower(strings.TrimSpace(state)) {
	case "", "delivered":
		return pb.DeliveryState_DELIVERY_STATE_DELIVERED, nil
	case "stopped":
		return pb.DeliveryState_DELIVERY_STATE_FAILED, &pb.Fault{Code: "STOPPED", Message: "It was stopped before the import."}
	case "failed":
		return pb.DeliveryState_DELIVERY_STATE_FAILED, &pb.Fault{
			Code: "DELIVERY_FAILED", Message: "It failed before the import, and no reason was recorded.",
		}
	}
	return pb.DeliveryState_DELIVERY_STATE_FAILED, &pb.Fault{
		Code: "DELIVERY_UNCERTAIN", Message: "It was still under way at the import, and may not have reached the bot.",
	}
}
