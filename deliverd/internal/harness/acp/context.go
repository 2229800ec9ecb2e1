package acp

import (
	"context"

	"bellteam/deliverd/internal/driver"
	pb "bellteam/proto/bellteam/v1"
)

// contextFields are those of an update that tell how full the conversation is, and how to compact it.
type contextFields struct {
	Used, Size        int64
	AvailableCommands []struct{ Name string }
}

// noteCommands looks for a command that compacts. The protocol has no call for that, but agents list their slash commands.
func (s *session) noteCommands(u update) {
	s.compactCommand = ""
	for _, command := range u.AvailableCommands {
		if command.Name == "compact" || command.Name == "compress" {
			s.compactCommand = "/" + command.Name
		}
	}
}

func (s *session) Compact(_ context.Context, deliveryID string) error {
	s.mu.Lock()
	command := s.compactCommand
	s.mu.Unlock()
	if command == "" {
		s.turns.Drop(deliveryID, &pb.Fault{
			Code:    driver.CodeCannotCompact,
			Message: s.host.Harness.Title + " offers no command that compacts a conversation. Begin a new one instead.",
		})
		return nil
	}
	return s.begin(&pb.Input{DeliveryId: deliveryID, Text: command, Compact: true})
}
