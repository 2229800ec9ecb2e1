package roster

import (
	"context"
	"slices"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/grant"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// Grants serves GrantService: the secrets and the chats that a bot may read.
type Grants struct {
	Log        *changelog.Log
	Bots       *bot.Store
	Dispatcher *delivery.Dispatcher
}

func (g Grants) secrets() grant.Secrets { return grant.Secrets{Root: g.Bots.Root} }

func (g Grants) ListGrants(ctx context.Context, request *pb.ListGrantsRequest) (*pb.ListGrantsResponse, error) {
	botID := request.GetBotId()
	if _, err := g.Bots.Get(ctx, botID); err != nil {
		return nil, err
	}
	all, err := grant.AllSecrets(ctx, g.Log)
	if err != nil {
		return nil, err
	}
	granted, err := grant.SecretsOf(ctx, g.Log, botID)
	if err != nil {
		return nil, err
	}
	response := new(pb.ListGrantsResponse)
	for _, secret := range all {
		response.Secrets = append(response.Secrets, &pb.StoredSecret{
			Id:      secret.ID,
			ToolId:  secret.ToolID,
			Label:   secret.Label,
			AskedBy: secret.AskedBy,
			Path:    g.Bots.Root.Path(secret.Path()),
			Granted: slices.Contains(granted, secret),
		})
	}
	response.Chats, err = grant.Chats(ctx, g.Log, botID)
	return response, err
}

func (g Grants) GrantSecret(ctx context.Context, request *pb.GrantSecretRequest) (*pb.GrantSecretResponse, error) {
	return &pb.GrantSecretResponse{}, g.setSecret(ctx, request.GetBotId(), request.GetSecretId(), true)
}

func (g Grants) RevokeSecret(ctx context.Context, request *pb.RevokeSecretRequest) (*pb.RevokeSecretResponse, error) {
	return &pb.RevokeSecretResponse{}, g.setSecret(ctx, request.GetBotId(), request.GetSecretId(), false)
}

func (g Grants) setSecret(ctx context.Context, botID, secretID string, granted bool) error {
	if _, err := g.Bots.Get(ctx, botID); err != nil {
		return err
	}
	var changed bool
	err := g.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if changed, err = g.secrets().SetReader(ctx, tx, secretID, botID, granted); err != nil || !changed {
			return err
		}
		return delivery.OutdateBot(ctx, tx, botID)
	})
	if err == nil && changed && !granted {
		// Its code may have the file within reach, or the value in a variable.
		g.Dispatcher.EndRunningCode(context.WithoutCancel(ctx), botID)
	}
	g.Dispatcher.Wake(botID)
	return err
}

// DeleteSecret leaves the readers' turns alone, since the file is gone for running code too.
func (g Grants) DeleteSecret(ctx context.Context, request *pb.DeleteSecretRequest) (*pb.DeleteSecretResponse, error) {
	var readers []string
	err := g.Log.Write(ctx, func(tx *changelog.Tx) error {
		secret, err := grant.GetSecret(ctx, tx, request.GetSecretId())
		if fault.Is(err, grant.CodeSecretNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if readers, err = g.secrets().Delete(ctx, tx, secret); err != nil {
			return err
		}
		for _, botID := range readers {
			if err := delivery.OutdateBot(ctx, tx, botID); err != nil {
				return err
			}
		}
		return nil
	})
	for _, botID := range readers {
		g.Dispatcher.Wake(botID)
	}
	return &pb.DeleteSecretResponse{}, err
}

func (g Grants) GrantChat(ctx context.Context, request *pb.GrantChatRequest) (*pb.GrantChatResponse, error) {
	if request.GetBotId() == request.GetOtherId() {
		return nil, fault.Invalid("BOT_TARGET_INVALID", "A bot always reads its own chat. Name another bot.")
	}
	if _, err := g.Bots.Get(ctx, request.GetOtherId()); err != nil {
		return nil, err
	}
	return &pb.GrantChatResponse{}, g.setChat(ctx, request.GetBotId(), request.GetOtherId(), true)
}

func (g Grants) RevokeChat(ctx context.Context, request *pb.RevokeChatRequest) (*pb.RevokeChatResponse, error) {
	return &pb.RevokeChatResponse{}, g.setChat(ctx, request.GetBotId(), request.GetOtherId(), false)
}

func (g Grants) setChat(ctx context.Context, botID, otherID string, granted bool) error {
	if _, err := g.Bots.Get(ctx, botID); err != nil {
		return err
	}
	return g.Log.Write(ctx, func(tx *changelog.Tx) error { return grant.SetChat(ctx, tx, botID, otherID, granted) })
}

func (g Grants) CheckChatGrant(ctx context.Context, request *pb.CheckChatGrantRequest) (*pb.CheckChatGrantResponse, error) {
	return &pb.CheckChatGrantResponse{}, grant.CheckChat(ctx, g.Log, request.GetOtherId())
}
