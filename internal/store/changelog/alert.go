package changelog

import pb "bellteam/proto/bellteam/v1"

// Alert has notifyd send the owner a push, once the transaction is saved.
func (tx *Tx) Alert(alert *pb.Alert) {
	tx.Announce(&pb.Change{Change: &pb.Change_Alert{Alert: alert}})
}

// AlertOf gives the alert for a new reply, post or card. It takes nothing of what the item says.
func AlertOf(item *pb.Item) *pb.Alert {
	alert := &pb.Alert{
		Kind: pb.AlertKind_ALERT_KIND_REPLY, Id: item.GetId(), At: item.GetAt(),
		SenderId: item.GetSender().GetId(), SenderName: item.GetSender().GetName(),
		RoomId: item.GetPost().GetRoom().GetId(), RoomName: item.GetPost().GetRoom().GetName(),
	}
	if card := item.GetCard(); card != nil {
		alert.Kind, alert.SenderId, alert.RoomId = pb.AlertKind_ALERT_KIND_CARD, card.GetBotId(), card.GetRoomId()
	}
	if item.GetKind() == pb.ItemKind_ITEM_KIND_SECRET_REQUEST {
		alert.Kind = pb.AlertKind_ALERT_KIND_SECRET_REQUEST
	} else if item.GetKind() == pb.ItemKind_ITEM_KIND_OWNER_QUESTION {
		alert.Kind = pb.AlertKind_ALERT_KIND_OWNER_QUESTION
	}
	return alert
}
