package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/version"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeFailed = "MCP_SERVER_FAILED"
	codeCutOff = "MCP_CALL_CUT_OFF"

	maxTools      = 500
	maxOfferBytes = 2 << 20
	maxProblem    = 1000
)

// errClosed ends a connection through no fault of the server's.
var errClosed = errors.New("the connection was closed")

// A trouble completes the sentence "The MCP server NAME ...".
type trouble string

func (t trouble) Error() string { return string(t) }

// A connection is one run of a server's command, or one session at its URL.
type connection struct {
	key
	definition *pb.McpDefinition
	target     target
	reach      *pb.Reach

	// life ends with the connection, and its cause says why.
	life context.Context
	end  context.CancelCauseFunc

	// settled is closed once it has opened or failed to, and that has been recorded. Only then are the next two read.
	settled chan struct{}
	session *mcp.ClientSession
	process *process // nil for a URL

	recorded atomic.Bool
	// watched says that the owner waits for the result, and needs no notice of it.
	watched atomic.Bool
	calls   atomic.Int32
	usedAt  atomic.Pointer[time.Time]
}

func newConnection(stored server, resolved target, reach *pb.Reach) *connection {
	c := &connection{key: stored.key, definition: stored.definition, target: resolved, reach: reach, settled: make(chan struct{})}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.touch()
	return c
}

func (c *connection) touch() { c.usedAt.Store(new(time.Now())) }

func (c *connection) idleFor() time.Duration {
	if c.calls.Load() > 0 {
		return 0
	}
	return time.Since(*c.usedAt.Load())
}

// limit ends the connection unless stop is called in time. Only that frees a write which the server does not read.
func (c *connection) limit() (stop func() bool) {
	timeout := timeoutOf(c.definition)
	slow := trouble("did not answer within " + text.Count(int(timeout.Seconds()), "second"))
	return time.AfterFunc(timeout, func() { c.end(slow) }).Stop
}

// open connects, and reads what the server offers.
func (c *connection) open(bots runner.Runner) (*pb.McpOffer, *fault.Error) {
	defer c.limit()()
	transport, err := c.transport(bots)
	if err != nil {
		return nil, c.fail(err)
	}
	self := &mcp.Implementation{Name: "bellteam", Version: version.String()}
	client := mcp.NewClient(self, &mcp.ClientOptions{Capabilities: new(mcp.ClientCapabilities)})
	if c.session, err = client.Connect(c.life, transport, nil); err != nil {
		return nil, c.fail(err)
	}
	offer, err := readOffer(c.life, c.session)
	if err != nil {
		return nil, c.fail(err)
	}
	go func() { _ = c.fail(cmp.Or(c.session.Wait(), error(trouble("closed the connection")))) }()
	return offer, nil
}

func (c *connection) transport(bots runner.Runner) (_ mcp.Transport, err error) {
	if c.life.Err() != nil {
		return nil, c.life.Err()
	}
	if c.target.GetUrl() != "" {
		return httpTransport(c.target), nil
	}
	if c.process, err = start(c.life, bots, c.botID, c.target); err != nil {
		return nil, err
	}
	return c.process.transport, nil
}

func readOffer(ctx context.Context, session *mcp.ClientSession) (*pb.McpOffer, error) {
	offer := &pb.McpOffer{Instructions: session.InitializeResult().Instructions}
	size := len(offer.GetInstructions())
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		// A model's API refuses a whole request for one schema that is not an object's.
		schema, _ := tool.InputSchema.(map[string]any)
		if schema == nil {
			schema = map[string]any{}
		}
		schema["type"] = "object"
		listing, err := json.Marshal(mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: schema, Annotations: tool.Annotations})
		if err != nil {
			return nil, err
		}
		offer.Tools = append(offer.Tools, &pb.McpTool{Name: tool.Name, Description: tool.Description, Listing: listing})
		if size += len(listing); size > maxOfferBytes || len(offer.GetTools()) > maxTools {
			return nil, trouble(fmt.Sprintf("offers more than %d tools, or %d MiB of them", maxTools, maxOfferBytes>>20))
		}
	}
	return offer, nil
}

// fail ends the connection, and words the first reason for which it has ended.
func (c *connection) fail(err error) *fault.Error {
	if c.process != nil && c.life.Err() == nil {
		err = cmp.Or(c.process.awaitExit(), err)
	}
	c.end(err)
	cause := context.Cause(c.life)
	if errors.Is(cause, errClosed) {
		return fault.Conflict(codeCutOff, "The MCP server %s was restarted or removed. The call may have been carried out.", c.name)
	}
	what := "could not be used: " + strings.TrimSuffix(cause.Error(), ".")
	if known, ok := errors.AsType[trouble](cause); ok {
		what = string(known)
	}
	message := fmt.Sprintf("The MCP server %s %s.", c.name, c.readable(what))
	if c.process != nil {
		if printed := c.process.printed.lastLines(c.target.mask); printed != "" {
			message += " It printed: " + c.readable(printed)
		}
	}
	return fault.Upstream(codeFailed, "%s", message)
}

// readable makes a server's words fit for the owner and the bot.
func (c *connection) readable(words string) string {
	return text.Cut(text.OneLine(text.Unstyled(strings.ToValidUTF8(c.target.mask(words), "?"))), maxProblem)
}

// release frees what a connection that has ended still holds.
func (c *connection) release() {
	if c.session != nil {
		_ = c.session.Close() // Its error is the one that ended it.
	}
	if c.process != nil {
		<-c.process.exited
	}
}
