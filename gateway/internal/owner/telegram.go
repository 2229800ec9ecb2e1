package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

const maxTelegramBody = 4 << 10

func (a *api) telegramRoutes() []route.Route {
	telegram := pb.NewTelegramServiceClient(a.Notifyd)
	return []route.Route{
		route.Call("GET /api/telegram", telegram.GetTelegram).
			Doc("Say whether Telegram is set up, and which account is paired."),
		route.Call("PUT /api/telegram", telegram.SetTelegramToken).
			Doc("Save a Telegram bot's token, and get a pairing code.").
			MaxBody(maxTelegramBody).
			Wrap(a.confidential(maxTelegramBody)),
		route.Call("DELETE /api/telegram", telegram.DeleteTelegram).
			Doc("Unpair the Telegram account, and forget the token.").
			Status(http.StatusNoContent),
		route.Call("POST /api/telegram/code", telegram.CreateTelegramCode).
			Doc("Get a code that pairs a Telegram account."),
		route.Call("DELETE /api/telegram/account", telegram.UnpairTelegram).
			Doc("Unpair the Telegram account.").
			Status(http.StatusNoContent),
	}
}
