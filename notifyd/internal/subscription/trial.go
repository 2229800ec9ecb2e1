package subscription

import (
	"context"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

const trialMessage = "This is a test of the connection. Answer in one short sentence."

// TestSetup sends the guide a message, and gives its answer.
func (s *Service) TestSetup(ctx context.Context, request *pb.TestSetupRequest) (*pb.TestSetupResponse, error) {
	botID, messages := request.GetBotId(), pb.NewMessageServiceClient(s.Deliverd)
	found, err := pb.NewSetupServiceClient(s.Deliverd).GetSetup(ctx, &pb.GetSetupRequest{})
	switch setup := found.GetSetup(); {
	case err != nil:
		return nil, err
	case setup.GetComplete():
		return nil, fault.Conflict("SETUP_ALREADY_COMPLETE", "The first run is over, so there is nothing to test.")
	case setup.GetPhase() != pb.SetupPhase_SETUP_PHASE_READY, setup.GetGuideBotId() != botID:
		return nil, fault.Conflict("SETUP_GUIDE_REQUIRED", "botId must be the guide's, once the guide has started.")
	}
	if queue, err := messages.ListQueue(ctx, &pb.ListQueueRequest{BotId: botID}); err != nil {
		return nil, err
	} else if len(queue.GetItems()) > 0 {
		return nil, fault.Conflict("SETUP_BOT_BUSY", "The guide is working. Try again when it has answered.")
	}
	sent, err := messages.SendMessage(ctx, &pb.SendMessageRequest{Target: botID, Message: trialMessage})
	if err != nil {
		return nil, err
	}
	reply, err := s.awaitReply(ctx, botID, sent.GetReceipt().GetDeliveryId())
	if err != nil {
		return nil, err
	}
	current, err := s.GetSubscription(ctx, nil)
	return &pb.TestSetupResponse{Subscription: current.GetSubscription(), Reply: reply}, err
}

func (s *Service) awaitReply(ctx context.Context, botID, id string) (string, error) {
	messages := pb.NewMessageServiceClient(s.Deliverd)
	waiting, ended := context.WithCancel(ctx)
	defer ended()
	changelog.FollowRemote(waiting, s.Deliverd, nil, func(seen *pb.WatchResponse) error {
		if seen.GetDelta() == nil {
			found, _ := messages.GetMessage(ctx, &pb.GetMessageRequest{BotId: botID, MessageId: id})
			if state := found.GetItem().GetDelivery(); state != pb.DeliveryState_DELIVERY_STATE_QUEUED && state != pb.DeliveryState_DELIVERY_STATE_RUNNING {
				ended()
			}
		}
		return nil
	})
	page, err := messages.ListMessages(ctx, &pb.ListMessagesRequest{BotId: botID, After: id})
	if err != nil {
		return "", err
	}
	for _, item := range page.GetItems() {
		if slices.Contains(item.GetAnswers(), id) {
			return item.GetMessage(), nil
		}
	}
	return "", fault.Upstream("SETUP_REPLY_MISSING", "The guide's turn ended with no answer. Its chat shows why.")
}
