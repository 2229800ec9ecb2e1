package harness

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Object is a JSON object on its way to a CLI.
type Object = map[string]any

// RefusalError is a CLI's error in answer to a call, in its own words.
type RefusalError string

func (r RefusalError) Error() string { return string(r) }

// Conn speaks to a CLI in lines of JSON, and pairs replies with calls.
type Conn struct {
	stream io.ReadWriter
	done   chan struct{}

	writing sync.Mutex
	calls   sync.Map // a call's id to its chan reply
}

type reply struct {
	result json.RawMessage
	err    error
}

// NewConn makes a connection that reads nothing until Read is called.
func NewConn(stream io.ReadWriter) *Conn {
	return &Conn{stream: stream, done: make(chan struct{})}
}

// Read passes each line to handle until the CLI ends. handle must not wait for the CLI.
func (c *Conn) Read(handle func(line []byte)) {
	defer close(c.done)
	lines := bufio.NewReader(c.stream)
	begun := false
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		// Parts of a line go into events as they are, and an event that is not UTF-8 could never be saved.
		line = bytes.ToValidUTF8(line, []byte("\uFFFD"))
		if !begun {
			line, begun = skipStray(line)
		}
		handle(line)
	}
}

// skipStray finds the frame that ends a line. What a version manager's shim prints before it starts the CLI,
// such as a window's title, may have no line end of its own.
func skipStray(line []byte) (rest []byte, isFrame bool) {
	for at, char := range line {
		if char == '{' && json.Valid(line[at:]) {
			return line[at:], true
		}
	}
	return line, false
}

// Done is closed when Read has returned.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Write sends a frame. A CLI acts only on a whole line, so after ErrNotSent it has got nothing.
func (c *Conn) Write(frame Object) error {
	line, err := json.Marshal(frame)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := c.stream.Write(append(line, '\n')); err != nil {
		return fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	return nil
}

// Post sends a frame without waiting, as a handler has to: the CLI may not read while it is writing.
func (c *Conn) Post(frame Object) {
	go func() { _ = c.Write(frame) }() // A CLI that has ended needs no answer.
}

// Call sends a frame and waits until its id is resolved. result may be nil.
func (c *Conn) Call(ctx context.Context, id string, frame Object, result any) error {
	replies := make(chan reply, 1)
	c.calls.Store(id, replies)
	defer c.calls.Delete(id)
	if err := c.Write(frame); err != nil {
		return err
	}
	select {
	case r := <-replies:
		return r.decode(result)
	case <-c.done:
		if len(replies) > 0 {
			return (<-replies).decode(result)
		}
		return ErrNoReply
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r reply) decode(result any) error {
	if r.err != nil || result == nil {
		return r.err
	}
	return Decode(r.result, result)
}

// Resolve ends the call with this id, where one waits.
func (c *Conn) Resolve(id string, result json.RawMessage, err error) {
	if replies, ok := c.calls.LoadAndDelete(id); ok {
		replies.(chan reply) <- reply{result, err}
	}
}

// Decode reads a frame. A field of another type is left empty, since kinds of frame that share a
// field's name do not always share its type.
func Decode(data []byte, frame any) error {
	err := json.Unmarshal(data, frame)
	if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); mismatch {
		return nil
	}
	return err
}

// Indent lays JSON out for people.
func Indent(data json.RawMessage) string {
	var out bytes.Buffer
	_ = json.Indent(&out, data, "", "  ") // It comes out of a decoded frame.
	return out.String()
}

// AwaitEnd waits for the end of a turn that has been interrupted.
func AwaitEnd(ctx context.Context, ended <-chan struct{}) error {
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
