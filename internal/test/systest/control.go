package systest

import "net/http"

// SetControl changes the limits on the team's work, given as JSON.
func (s *Server) SetControl(fields string) {
	s.Do("PATCH /api/control", fields).Has(http.StatusOK).Is(fields)
}

// AwaitQueue waits until the queue has exactly these items.
func (s *Server) AwaitQueue(items string) {
	s.tb.Helper()
	Eventually(s.tb, func() error { return s.Get("/api/queue").Fits(`{"items":[` + items + `]}`) })
}

// AwaitOpenCard waits until the only open card shows the detail, and returns its path.
func (s *Server) AwaitOpenCard(detail string) (path string) {
	s.tb.Helper()
	Eventually(s.tb, func() error { return s.Get("/api/cards").Fits(`{"cards":[{"detail":%q}]}`, detail) })
	return "/api/cards/" + s.Get("/api/cards").List("cards")[0].Text("id")
}

// AwaitWithdrawn waits until the card at a path has been withdrawn for a reason, and checks that it takes no answer.
func (s *Server) AwaitWithdrawn(path, code string) {
	s.tb.Helper()
	Eventually(s.tb, func() error {
		return s.Get(path).Fits(`{"card":{"status":"withdrawn", "answer":"<absent>", "withdrawal":{"error":%q, "message":"*."}}}`, code)
	})
	s.Do("POST "+path+"/answer", `{"choice":"allow"}`).Refuses(http.StatusConflict, "CARD_CLOSED")
}
