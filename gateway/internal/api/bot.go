package api

import (
	"net/http"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) botRoutes() []route {
	return []route{
		{pattern: "GET /api/bots", summary: "List the bots, by id.", handler: reply(a.listBots), params: []param{avatarParam}},
		{pattern: "POST /api/bots", summary: "Create a bot. Only the name is required.", handler: call(a.bots.CreateBot), status: http.StatusCreated},
		{pattern: "GET /api/bots/{botId}", summary: "Read a bot.", handler: reply(a.getBot), params: []param{avatarParam}},
		{pattern: "PATCH /api/bots/{botId}", summary: "Change the fields that are sent. Other keys are refused.", handler: call(a.bots.UpdateBot)},
		{pattern: "DELETE /api/bots/{botId}", summary: "Move a bot to the trash, after its current work.", handler: call(a.bots.DeleteBot), status: http.StatusAccepted},
		{
			pattern: "POST /api/bots/{botId}/restart", summary: "Begin a new conversation, after the current work.", handler: call(a.bots.RestartBot),
			status: http.StatusAccepted, params: []param{query("seatId", "An extra seat, in place of the main one.")},
		},
		{pattern: "GET /api/bots/{botId}/screen", summary: "Read the last lines of what a bot's CLI is doing.", handler: call(a.bots.GetBotScreen), params: []param{query("seatId", "An extra seat, in place of the main one.")}},
		{pattern: "GET /api/trash/bots", summary: "List the deleted bots, newest first.", handler: call(a.bots.ListDeletedBots)},
		{pattern: "POST /api/bots/{botId}/restore", summary: "Bring a bot back from the trash.", handler: call(a.bots.RestoreBot)},
	}
}

// listBots fetches each avatar by itself, since all of them would not fit in one gRPC message.
func (a *api) listBots(r *http.Request, request *pb.ListBotsRequest) (*pb.ListBotsResponse, error) {
	list, err := a.bots.ListBots(r.Context(), request)
	if err != nil || omitsAvatar(r) {
		return list, err
	}
	for _, bot := range list.GetBots() {
		if bot.GetAvatarVersion() == "" {
			continue
		}
		found, err := a.bots.GetBotAvatar(r.Context(), &pb.GetBotAvatarRequest{BotId: bot.GetId()})
		// The avatar or the bot may have gone since the list was made.
		if err != nil && !fault.Is(err, httpio.CodeAvatarNotFound) && !fault.Is(err, "BOT_NOT_FOUND") {
			return nil, err
		}
		bot.Profile.Avatar, bot.AvatarVersion = dataURL(found.GetAvatar()), found.GetAvatar().GetVersion()
	}
	return list, nil
}

func (a *api) getBot(r *http.Request, request *pb.GetBotRequest) (*pb.GetBotResponse, error) {
	request.OmitAvatar = omitsAvatar(r)
	return a.bots.GetBot(r.Context(), request)
}
