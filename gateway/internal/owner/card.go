package owner

import (
	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

const maxAnswerBody = 64 << 10

func (a *api) cardRoutes() []route.Route {
	questions := pb.NewQuestionServiceClient(a.Deliverd)
	cards := pb.NewCardServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/cards", cards.ListCards).
			Doc("List the cards that wait for the owner, oldest first."),
		route.Call("GET /api/cards/{cardId}", cards.GetCard).
			Doc("Read a card."),
		route.Call("POST /api/cards/{cardId}/answer", cards.AnswerCard).
			Doc("Answer a card with one of its options, or with text.").
			MaxBody(maxAnswerBody),
		route.Call("GET /api/owner-questions/{questionId}", questions.GetQuestion).
			Doc("Read a question card."),
		route.Call("POST /api/owner-questions/{questionId}/answer", questions.AnswerQuestion).
			Doc("Answer a question with a choice or a text.").
			MaxBody(maxAnswerBody),
		route.Call("PUT /api/bots/{botId}/grants", a.bots.SetBotGrants).
			Doc("Replace what the bot may do that others may not."),
	}
}
