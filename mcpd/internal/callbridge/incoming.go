package callbridge

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/rpc"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const maxDeliveryBytes = 64 << 10

// Incoming serves the call bridge: who can be called, and the calls.
type Incoming struct {
	Bots       pb.BotServiceClient
	Deliveries pb.DeliveryServiceClient
}

// Handler gives the routes of the socket.
func (in Incoming) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /v0/directory", httpio.Handler(in.directory))
	routes.Handle("POST /v0/deliver", httpio.Handler(in.deliver))
	routes.Handle("/", httpio.Handler(func(http.ResponseWriter, *http.Request) error {
		return fault.NotFound("NOT_FOUND", "This socket serves GET /v0/directory and POST /v0/deliver.")
	}))
	return httpio.Guard(routes)
}

func (in Incoming) directory(w http.ResponseWriter, r *http.Request) error {
	listed, err := in.Bots.ListBots(r.Context(), new(pb.ListBotsRequest))
	if err != nil {
		return err
	}
	directory := &pb.CallDirectory{Schema: "bellteam.call-directory.v1"}
	for _, bot := range listed.GetBots() {
		profile := bot.GetProfile()
		directory.Members = append(directory.Members, &pb.CallMember{
			System: "bellteam", Id: bot.GetId(), Name: profile.GetName(), Title: profile.GetPosition(), Role: profile.GetRole(),
		})
	}
	httpio.Reply(w, http.StatusOK, directory)
	return nil
}

func (in Incoming) deliver(w http.ResponseWriter, r *http.Request) error {
	call := new(pb.CallDelivery)
	err := httpio.ReadJSON(r, maxDeliveryBytes, call)
	if refusal, ok := fault.As(err); ok {
		return fault.Invalid(wire.CodeInvalidJSON, "%s", refusal.Message)
	} else if err != nil {
		return err
	}
	if err := check(call); err != nil {
		return err
	}
	sender := "call-bridge:" + call.GetSourceSystem() + ":" + call.GetSourceId()
	id := rpc.RequestID(r.Context())
	if call.Seq != nil {
		id = rpc.DeriveID("call", call.GetSessionId(), sender, call.GetTargetId(), strconv.FormatInt(call.GetSeq(), 10))
	}
	delivered, err := in.Deliveries.Deliver(r.Context(), &pb.DeliverRequest{
		Delivery: &pb.Delivery{
			Id:      id,
			BotId:   call.GetTargetId(),
			Cause:   pb.Cause_CAUSE_CALL,
			ChainId: rpc.DeriveID("call", call.GetSessionId()),
		},
		Envelope: &pb.Envelope{
			From: &pb.Identity{Id: sender, Name: call.GetSourceLabel(), Position: call.GetSourceSystem(), Role: "An outside caller"},
			Text: call.GetMessage(), Labels: labels(call),
		},
	})
	switch refusal := fault.From(err); {
	case err == nil:
	case refusal.HTTPStatus() == http.StatusNotFound:
		return refusal
	default:
		return fault.Upstream(refusal.Code, "%s", refusal.Message)
	}
	receipt := delivered.GetReceipt()
	httpio.Reply(w, http.StatusOK, &pb.CallReceipt{Delivery: receipt.GetDelivery(), DeliveryId: id, Target: receipt.GetTarget()})
	return nil
}

func check(call *pb.CallDelivery) error {
	for _, field := range []struct {
		key, value string
		allowed    []string
	}{
		{"schema", call.GetSchema(), []string{"call-bridge.delivery.v1"}},
		{"event", call.GetEvent(), []string{"session.message", "session.reply"}},
		{"source_system", call.GetSourceSystem(), []string{"grokbot", "bellteam", "local"}},
		{"session_id", call.GetSessionId(), nil},
		{"target_id", call.GetTargetId(), nil},
		{"source_id", call.GetSourceId(), nil},
		{"source_label", call.GetSourceLabel(), nil},
		{"message", call.GetMessage(), nil},
	} {
		if field.allowed != nil && !slices.Contains(field.allowed, field.value) {
			return fault.Invalid("INVALID_DELIVERY", "%s must be %s.", field.key, strings.Join(field.allowed, " or "))
		}
		if strings.TrimSpace(field.value) == "" {
			return fault.Invalid("INVALID_DELIVERY", "%s must not be empty.", field.key)
		}
	}
	return nil
}

// labels tell the bot which call this is, and how to answer it.
func labels(call *pb.CallDelivery) []*pb.Label {
	all := []*pb.Label{{Name: "session_id", Value: call.GetSessionId()}}
	if call.Seq != nil {
		all = append(all, &pb.Label{Name: "seq", Value: strconv.FormatInt(call.GetSeq(), 10)})
	}
	if call.ReplyRequired == nil || call.GetReplyRequired() {
		party := "member"
		if call.GetEvent() == "session.reply" {
			party = "local"
		}
		all = append(all, &pb.Label{Name: "reply", Value: fmt.Sprintf("with call_send, this session_id and from_party %s", party)})
	}
	return all
}
