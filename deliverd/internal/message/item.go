package message

import (
	pb "bellteam/proto/bellteam/v1"
)

// outgoing is the draft as the owner's message to a bot.
func (d draft) outgoing() *pb.Item {
	item := d.item(pb.ItemKind_ITEM_KIND_MESSAGE, pb.Direction_DIRECTION_OUTGOING)
	item.Delivery = pb.DeliveryState_DELIVERY_STATE_RUNNING
	item.IdempotencyKey = d.key
	if d.forOwner {
		item.SentBy = d.from
	}
	return item
}

// incoming is the draft as a bot's message to the owner.
func (d draft) incoming() *pb.Item {
	return d.item(pb.ItemKind_ITEM_KIND_MESSAGE, pb.Direction_DIRECTION_INCOMING)
}

// peer is the draft as one bot's side of a message between it and other.
func (d draft) peer(direction pb.Direction, other *pb.Identity) *pb.Item {
	item := d.item(pb.ItemKind_ITEM_KIND_PEER, direction)
	item.Delivery = pb.DeliveryState_DELIVERY_STATE_RUNNING
	return asPeer(item, direction, other)
}

func asPeer(item *pb.Item, direction pb.Direction, other *pb.Identity) *pb.Item {
	item.Kind, item.Direction = pb.ItemKind_ITEM_KIND_PEER, direction
	item.Peer, item.PeerName = new(other.GetId()), new(other.GetName())
	item.PeerPosition, item.PeerRole = new(other.GetPosition()), new(other.GetRole())
	return item
}

func (d draft) item(kind pb.ItemKind, direction pb.Direction) *pb.Item {
	return &pb.Item{
		Id: d.id, Kind: kind, Direction: direction, Message: d.text, Via: d.via,
		ImageCount: int32(len(d.images)), ImageUrls: d.images, Files: d.files, Quote: d.quote,
	}
}
