package daemon

import (
	"context"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// Notify keeps the owner's notice on a topic in step with trouble, which is nil when there is none.
func Notify(ctx context.Context, notices pb.NoticeServiceClient, topic string, trouble error) error {
	request := &pb.SetNoticeRequest{Topic: topic}
	if trouble != nil {
		shown := fault.From(trouble)
		request.Notice = &pb.Notice{Code: shown.Code, Message: shown.Message}
	}
	_, err := notices.SetNotice(ctx, request)
	return err
}
