package importer

import (
	"os"
	"path"
	"regexp"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/timeline/speaker"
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
	Target      string    `json:"target"`
	Delivery    string    `json:"delivery"`
}

type asset struct {
	Owner string `json:"owner"`
	File  string `json:"file"`
}

var isAsset = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*/[a-z0-9][a-z0-9-]*\.(png|jpg|webp|gif)$`).MatchString

// Item gives a message's text and images. An image whose file has gone is only counted.
func (im *Import) Item(at Place, id string, m *Message) *pb.Item {
	assets := m.ImageAssets
	if len(assets) == 0 && m.ImageAsset != nil {
		assets = []asset{*m.ImageAsset}
	}
	item := &pb.Item{Id: id, Kind: pb.ItemKind_ITEM_KIND_MESSAGE, At: timestamp(m.At), Message: m.Message}
	if item.Image = m.Image || len(assets) > 0; item.GetImage() {
		item.ImageCount = max(m.ImageCount, int32(len(assets)), 1)
	}
	for _, a := range assets {
		if im.hasFile(a) {
			item.ImageUrls = append(item.ImageUrls, "/api/message-images/"+a.Owner+"/"+a.File)
			item.ImageUrl = item.GetImageUrls()[0]
		} else {
			im.RemarkAlike(at, "the file of an image is gone, so the message only says that it had one")
		}
	}
	return item
}

func (im *Import) hasFile(a asset) bool {
	folder := path.Join(Bots, a.Owner)
	if a.Owner == speaker.Owner {
		folder = "owner"
	} else if !im.Has(Bots, a.Owner) {
		return false
	}
	info, err := os.Lstat(im.From(path.Join(folder, "messages", "assets", a.File)))
	return isAsset(a.Owner+"/"+a.File) && err == nil && info.Mode().IsRegular()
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
	return strings.TrimSpace(item.GetMessage()) == "" && !item.GetImage()
}

// Outcome ends a delivery by the last state that was logged for it. Nothing carries on with one that
// was still under way, so that one has failed.
func Outcome(state string) (pb.DeliveryState, *pb.Fault) {
	switch strings.ToLower(strings.TrimSpace(state)) {
	case "", "delivered":
		return pb.DeliveryState_DELIVERY_STATE_DELIVERED, nil
	case "failed":
		return pb.DeliveryState_DELIVERY_STATE_FAILED, &pb.Fault{Code: "DELIVERY_FAILED", Message: "It failed before the import, and no reason was recorded."}
	}
	return pb.DeliveryState_DELIVERY_STATE_FAILED, &pb.Fault{
		Code: "DELIVERY_UNCERTAIN", Message: "It was still under way at the import, and may not have reached the bot.",
	}
}
