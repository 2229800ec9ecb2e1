package mcpserver

import (
	"context"
	"log/slog"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// idleLimit is how long a server runs with no call. The next call starts it again.
	idleLimit = 30 * time.Minute
	// checkEvery is how soon a server ends once its bot or one of its secrets has been deleted.
	checkEvery = 5 * time.Second
)

// connect gives a server's connection, which may still be opening. All of a bot's seats share it.
func (s *Service) connect(ctx context.Context, k key) (*connection, error) {
	if _, err := s.Bots.Get(ctx, k.botID); err != nil {
		return nil, err
	}
	reach, err := s.Runner.Reach(ctx, k.botID, "")
	if err != nil {
		return nil, err
	}
	// The row is read under the lock, so that of two saves at once it is the later whose connection stays.
	s.mu.Lock()
	defer s.mu.Unlock()
	stored, err := get(ctx, s.Log, k)
	if err != nil {
		return nil, err
	}
	resolved, unresolved := s.resolve(ctx, stored.definition)
	if c := s.connections[k]; c != nil {
		isSame := proto.Equal(c.definition, stored.definition) && proto.Equal(c.target.McpDefinition, resolved.McpDefinition)
		if isSame && proto.Equal(c.reach, reach) && c.life.Err() == nil {
			c.touch()
			return c, nil
		}
		c.end(errClosed)
	}
	c := newConnection(stored, resolved, reach)
	if unresolved != nil {
		c.end(unresolved)
	}
	if s.connections == nil {
		s.connections = map[key]*connection{}
	}
	s.connections[k] = c
	s.running.Go(func() { s.run(c) })
	return c, nil
}

func (s *Service) disconnect(k key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.connections[k]; c != nil {
		c.end(errClosed)
	}
}

// connecting says, by name, which of a bot's servers are being connected.
func (s *Service) connecting(botID string) map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := map[string]bool{}
	for k, c := range s.connections {
		if k.botID == botID {
			names[k.name] = !c.recorded.Load()
		}
	}
	return names
}

// run is a connection's whole life.
func (s *Service) run(c *connection) {
	offer, failure := c.open(s.Runner)
	if failure == nil || failure.Code == codeFailed {
		s.report(c, offer, failure)
	}
	// Those who hear of this change must find the test over.
	c.recorded.Store(true)
	_ = s.Log.Changed(context.Background(), pb.ChangeKind_CHANGE_KIND_BOTS, c.botID) // It fails only where the report has.
	close(c.settled)

	for checks := time.Tick(checkEvery); c.life.Err() == nil; {
		select {
		case <-c.life.Done():
		case <-checks:
			if !s.isWanted(c) {
				c.end(errClosed)
			}
		}
	}
	c.release()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.connections[c.key] == c {
		delete(s.connections, c.key)
	}
}

func (s *Service) report(c *connection, offer *pb.McpOffer, failure *fault.Error) {
	if err := s.record(context.Background(), c, offer, failure); err != nil {
		slog.Warn("record how an MCP server fared", "bot", c.botID, "server", c.name, "error", err)
	}
}

func (s *Service) isWanted(c *connection) bool {
	_, gone := s.Bots.Get(c.life, c.botID)
	_, unresolved := s.resolve(c.life, c.definition)
	return gone == nil && unresolved == nil && c.idleFor() < idleLimit
}

// Close ends every server.
func (s *Service) Close() error {
	s.mu.Lock()
	for _, c := range s.connections {
		c.end(errClosed)
	}
	s.mu.Unlock()
	s.running.Wait()
	return nil
}
