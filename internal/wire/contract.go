package wire

import (
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/cardview"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

var dataFolder atomic.Value

// SetRoot names this process's data folder, so that clients are given whole paths.
func SetRoot(root layout.Root) { dataFolder.Store(root) }

func root() layout.Root {
	set, _ := dataFolder.Load().(layout.Root)
	return set
}

// completed fills in the fields that follow from others, for the clients that read them. Daemons neither
// set nor store these. It leaves the given message as it is.
func completed(message proto.Message) proto.Message {
	switch stored := message.(type) {
	case *pb.Item:
		return withRepeats(stored)
	case *pb.Card:
		if cardview.HasSecret(stored) {
			card := proto.CloneOf(stored)
			card.Path = root().Path(cardview.SecretFile(card))
			return card
		}
	}
	return message
}

func withRepeats(item *pb.Item) *pb.Item {
	if item.GetImageCount() == 0 && item.GetCard() == nil {
		return item
	}
	item = proto.CloneOf(item)
	item.Image = item.GetImageCount() > 0
	if urls := item.GetImageUrls(); len(urls) > 0 {
		item.ImageUrl = urls[0]
	}
	switch item.GetCard().GetKind() {
	case pb.CardKind_CARD_KIND_QUESTION:
		item.OwnerQuestion = cardview.Question(item.GetCard())
	case pb.CardKind_CARD_KIND_SECRET:
		item.SecretRequest = cardview.Secret(root(), item.GetCard())
	default:
	}
	return item
}

// FoldImage moves the one image that a client may send into the request's images, unless it has sent those too.
func FoldImage(request proto.Message) {
	fold := func(image *pb.Upload, images []*pb.Upload) (*pb.Upload, []*pb.Upload) {
		if image != nil && len(images) == 0 {
			images = append(images, image)
		}
		return nil, images
	}
	switch r := request.(type) {
	case *pb.SendMessageRequest:
		r.Image, r.Images = fold(r.GetImage(), r.GetImages())
	case *pb.SendPostRequest:
		r.Image, r.Images = fold(r.GetImage(), r.GetImages())
	}
}
