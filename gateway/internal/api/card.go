package api

const maxAnswerBody = 64 << 10

func (a *api) cardRoutes() []route {
	return []route{
		{pattern: "GET /api/cards", summary: "List the cards that wait for the owner, oldest first.", handler: call(a.cards.ListCards)},
		{pattern: "GET /api/cards/{cardId}", summary: "Read a card.", handler: call(a.cards.GetCard)},
		{pattern: "POST /api/cards/{cardId}/answer", summary: "Answer a card with one of its options, or with text.", handler: call(a.cards.AnswerCard), maxBody: maxAnswerBody},
		{pattern: "GET /api/owner-questions/{questionId}", summary: "Read a question card.", handler: call(a.questions.GetQuestion)},
		{
			pattern: "POST /api/owner-questions/{questionId}/answer", summary: "Answer a question with a choice or a text.",
			handler: call(a.questions.AnswerQuestion), maxBody: maxAnswerBody,
		},
		{pattern: "PUT /api/bots/{botId}/grants", summary: "Replace what the bot may do that others may not.", handler: call(a.bots.SetBotGrants)},
	}
}
