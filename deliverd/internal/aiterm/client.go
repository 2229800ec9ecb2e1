package aiterm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/content/text"
	"bellteam/internal/daemon"
	"bellteam/internal/runner"
	"bellteam/internal/runner/proctree"
	"bellteam/internal/version"
)

const (
	// callLimit allows for a send that queues, waits for the input box, and then for Cursor's hooks.
	callLimit = 3 * time.Minute
	// startLimit is for Aiterm to answer its handshake.
	startLimit = 30 * time.Second
	// protocolVersion is one that begins with initialize, whose answer has Aiterm's version.
	protocolVersion = "2025-06-18"
	maxComplaint    = 500
)

// errUnreachable says that a call did not go out.
var errUnreachable = errors.New("Aiterm would not start") //nolint:staticcheck // It is a name.

type object = map[string]any

// A refusalError is a tool's failure. Aiterm has no codes, so its Japanese text is matched.
type refusalError string

func (r refusalError) Error() string { return string(r) }

// refusedWith reports whether err is a refusal with any of these words in it.
func refusedWith(err error, words ...string) bool {
	refusal, _ := errors.AsType[refusalError](err)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(string(refusal), word) })
}

// refusedAs reports whether err is a refusal that begins in one of these ways. Further on, a refusal may
// quote the screen, and so anyone's words.
func refusedAs(err error, starts ...string) bool {
	refusal, _ := errors.AsType[refusalError](err)
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(string(refusal), start) })
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[refusalError](err)
	return refused
}

// firstWords keeps the start of Aiterm's standard error, which says why it would not start. The rest
// stays out of the log, as it could quote messages.
type firstWords struct{ kept atomic.Pointer[string] }

func (f *firstWords) Write(data []byte) (int, error) {
	f.kept.CompareAndSwap(nil, new(text.Cut(strings.ToValidUTF8(strings.TrimSpace(string(data)), ""), maxComplaint)))
	return len(data), nil
}

func (f *firstWords) String() string { return *cmp.Or(f.kept.Load(), new("")) }

// A client runs one Aiterm process, from the first call on, and another when that has died.
type client struct {
	program string
	bot     runner.Bot
	// mortal ends the process with deliverd. Otherwise it finishes what it is typing.
	mortal bool

	mu      sync.Mutex
	session *mcp.ClientSession
	process *os.Process
}

func (c *client) connect(ctx context.Context) (*mcp.ClientSession, *os.Process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil {
		return c.session, c.process, nil
	}
	// Aiterm starts the CLIs, so it counts as a bot's code. The tmux server inherits the mark.
	bot := c.bot
	bot.Env = bot.Env.With(daemon.OutlivesServer)
	bot.Dir = "/" // The bot's folder may go while its seat is being closed.
	cmd := bot.Command(context.WithoutCancel(ctx), c.program)
	complaint := new(firstWords)
	if c.mortal { // For the other kind, a broken pipe could cut a paste short.
		cmd.SysProcAttr, cmd.Stderr = proctree.EndWithParent(), complaint
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	// A client named after a CLI would get "parent delivery" in place of a waiter.
	us := mcp.NewClient(&mcp.Implementation{Name: "bellteam", Version: version.String()}, nil)
	transport := &mcp.CommandTransport{Command: cmd, MaxLineLength: -1}
	session, err := us.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %s", errUnreachable, cmp.Or(complaint.String(), err.Error()))
	}
	c.session, c.process = session, cmd.Process
	go func() {
		_ = session.Wait() // The next call starts another, however this one ended.
		c.drop(session)
	}()
	return session, cmd.Process, nil
}

func (c *client) drop(session *mcp.ClientSession) {
	c.mu.Lock()
	if c.session == session {
		c.session = nil
	}
	c.mu.Unlock()
	go session.Close()
}

// close ends the process. The seats stay.
func (c *client) close() {
	c.mu.Lock()
	session := c.session
	c.mu.Unlock()
	if session != nil {
		c.drop(session)
	}
}

// call decodes a tool's result, which a refusal can have too. result may be nil.
func (c *client) call(ctx context.Context, tool string, arguments object, result any) error {
	_, err := c.callWith(ctx, nil, tool, arguments, result)
	return err
}

// callWith is call for the features that Aiterm offers in _meta.
func (c *client) callWith(ctx context.Context, meta mcp.Meta, tool string, arguments object, result any) (mcp.Meta, error) {
	session, process, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	hung := time.AfterFunc(callLimit, func() { _ = process.Kill() })
	defer hung.Stop()
	answer, err := session.CallTool(ctx, &mcp.CallToolParams{Meta: meta, Name: tool, Arguments: arguments})
	if err != nil {
		if ctx.Err() == nil {
			c.drop(session)
		}
		return nil, fmt.Errorf("call Aiterm's %s: %w", tool, err)
	}
	if result != nil {
		err = convert(answer.StructuredContent, result)
	}
	if answer.IsError {
		var words strings.Builder
		for _, content := range answer.Content {
			if said, ok := content.(*mcp.TextContent); ok {
				words.WriteString(said.Text)
			}
		}
		err = refusalError(strings.TrimPrefix(words.String(), "aiterm: "))
	}
	return answer.Meta, err
}

func convert(decoded, into any) error {
	encoded, err := json.Marshal(decoded)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}
