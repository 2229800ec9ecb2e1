package bots

import (
	"context"

	"bellteam/mcpd/internal/tool"
	pb "bellteam/proto/bellteam/v1"
)

func (t *tools) cardTools() []tool.Tool {
	questions := pb.NewQuestionServiceClient(t.Deliverd)
	return []tool.Tool{
		tool.Call("ask_owner", questions.AskOwner).
			Doc("Ask the owner to choose. Then end your turn: the answer comes as a new message.").
			Required("question", "").
			Required("options", "2 to 8").
			Optional("allowOther", "Free text too; default true"),
		tool.Reply("request_secret", t.requestSecret).
			Doc("Ask the owner for a key or password, which must never pass through a chat. Then end your turn: "+
				"a new message gives its file's path.").
			Required("toolId", "What it is for: a-z, 0-9, -").
			Required("label", "").
			Required("message", "Why, and where to get it").
			Optional("roomId", "Ask in this room"),
		tool.Call("get_secret_request", t.secrets.DescribeSecret).
			Doc("Read the status and file path of a request_secret of yours.").
			Required("requestId", ""),
	}
}

func (t *tools) requestSecret(ctx context.Context, request *pb.RequestSecretRequest) (*pb.RequestSecretResponse, error) {
	if request.GetRoomId() == "" {
		return t.secrets.RequestSecret(ctx, request)
	}
	opened, err := pb.NewRoomCardServiceClient(t.Roomd).RequestRoomSecret(ctx, &pb.RequestRoomSecretRequest{Secret: request})
	return &pb.RequestSecretResponse{Request: opened.GetRequest()}, err
}
