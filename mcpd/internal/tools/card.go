package tools

import (
	"context"

	pb "bellteam/proto/bellteam/v1"
)

func (t *tools) cardTools() []tool {
	return []tool{
		{
			name: "ask_owner", description: "Ask the owner to choose. Then end your turn: the answer comes as a new message.",
			args:    []arg{required("question", ""), required("options", "2 to 8"), optional("allowOther", "Free text too; default true")},
			handler: call(t.questions.AskOwner),
		},
		{
			name:        "request_secret",
			description: "Ask the owner for a key or password, which must never pass through a chat. Then end your turn: a new message gives its file's path.",
			args: []arg{
				required("toolId", "What it is for: a-z, 0-9, -"), required("label", ""), required("message", "Why, and where to get it"),
				optional("roomId", "Ask in this room"),
			},
			handler: reply(t.requestSecret),
		},
		{
			name: "get_secret_request", description: "Read the status and file path of a request_secret of yours.",
			args: []arg{required("requestId", "")}, handler: call(t.secrets.DescribeSecret),
		},
	}
}

func (t *tools) requestSecret(ctx context.Context, request *pb.RequestSecretRequest) (*pb.RequestSecretResponse, error) {
	if request.GetRoomId() == "" {
		return t.secrets.RequestSecret(ctx, request)
	}
	opened, err := t.roomCards.RequestRoomSecret(ctx, &pb.RequestRoomSecretRequest{Secret: request})
	return &pb.RequestSecretResponse{Request: opened.GetRequest()}, err
}
