package wire

import (
	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/cardview"
	pb "bellteam/proto/bellteam/v1"
)

// withRepeats fills in the fields of an item that only repeat others, for the clients that read them.
// Daemons neither set nor store these.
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
		item.SecretRequest = cardview.Secret(item.GetCard())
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
