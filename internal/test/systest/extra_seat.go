package systest

// StartSeat asks for an extra seat that covers the rooms.
func (s *Server) StartSeat(bot *Bot, rooms ...*Room) *Response {
	ids := []string{}
	for _, room := range rooms {
		ids = append(ids, room.ID)
	}
	return s.Do("POST "+bot.Path+"/seats", Object{"roomIds": ids})
}

// AwaitSeats waits until the bot's extra seats fit the shape.
func (s *Server) AwaitSeats(bot *Bot, shape string) {
	s.tb.Helper()
	Eventually(s.tb, func() error { return s.Get(bot.Path + "/seats").At("seats").Fits(shape) })
}
