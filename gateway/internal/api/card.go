package api

func (a *api) cardRoutes() []route {
	return []route{
		{pattern: "GET /api/cards", summary: "List the cards that wait for the owner, oldest first.", handler: call(a.cards.ListCards)},
		{pattern: "GET /api/cards/{cardId}", summary: "Read a card.", handler: call(a.cards.GetCard)},
		{pattern: "POST /api/cards/{cardId}/answer", summary: "Answer a card with one of its options.", handler: call(a.cards.AnswerCard)},
	}
}
