package main

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"bellteam/deliverd/internal/driver"
	pb "bellteam/proto/bellteam/v1"
)

// Message is text to type, with the troubles that befall it.
type Message struct {
	ID, Text                          string
	Residue, Dropped, Late, KillFirst bool
}

// Typed says how it went in.
type Typed struct {
	Steer  bool
	Cursor int
}

// An openMessage has been typed, and its turn has not ended.
type openMessage struct {
	Message
	// during is how many turns had ended as it was typed.
	during int
}

// Type pastes a message and presses Enter.
func (p *Pane) Type(message Message, typed *Typed) error {
	p.typing.Lock()
	defer p.typing.Unlock()
	if message.KillFirst {
		p.tree.End()
		<-p.cli.Done()
	}
	input := &pb.Input{DeliveryId: uuid.NewString(), Text: message.Text}
	reaches := p.alive() && !message.Residue && !message.Dropped

	p.mu.Lock()
	// Claude Code counts as running only in a turn that Aiterm has started.
	*typed = Typed{Steer: len(p.open) > 0 || p.running && !p.isClaude(), Cursor: len(p.written.completions())}
	if !typed.Steer {
		p.written.Dispatch, p.written.Words, p.written.Unanswered = new(typed.Cursor), nil, true
	}
	if message.Dropped {
		p.written.Dropped = append(p.written.Dropped, message.ID)
	}
	if reaches {
		p.open[input.GetDeliveryId()] = openMessage{message, len(p.written.Endings)}
	}
	if p.firstTyped.IsZero() {
		p.firstTyped = time.Now()
	}
	p.screen += "> " + message.Text + "\n"
	store(agentFile(p.LaunchID), p.written)
	p.mu.Unlock()

	if !p.alive() {
		p.intoShell(message.Text)
	}
	if !reaches {
		return nil
	}
	if message.Late {
		go func() {
			if running, _ := p.turns.Current(context.Background()); running != nil {
				<-running.Ended
			}
			_ = p.enter(input)
		}()
		return nil
	}
	return p.enter(input)
}

func (p *Pane) enter(input *pb.Input) error {
	p.turns.Expect(input.GetDeliveryId())
	return p.cli.Send(context.Background(), input)
}

// note writes down what the CLI does.
func (p *Pane) note(event *pb.SeatEvent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch happened := event.GetEvent().(type) {
	case *pb.SeatEvent_TurnStarted:
		p.running = true
		return
	case *pb.SeatEvent_InterimWords:
		p.sayLocked("interim", happened.InterimWords)
	case *pb.SeatEvent_TurnEnded:
		p.endLocked(happened.TurnEnded)
	default:
		return
	}
	store(agentFile(p.LaunchID), p.written)
}

func (p *Pane) sayLocked(kind, words string) {
	p.written.Words = append(p.written.Words, word{len(p.written.Words) + 1, words, kind})
	p.screen += words + "\n"
}

func (p *Pane) endLocked(turn *pb.TurnEnded) {
	ended := ending{Answer: turn.GetAnswer(), At: time.Now(), Placements: map[string]string{}}
	if !p.isClaude() {
		ended.TurnID = strconv.Itoa(len(p.written.Endings))
	}
	var prompts []string
	for _, id := range turn.GetDeliveryIds() {
		message := p.open[id]
		ended.Placements[message.ID] = "next_turn"
		if message.during == len(p.written.Endings) {
			ended.Placements[message.ID] = "same_turn"
		}
		prompts = append(prompts, message.Text)
		delete(p.open, id)
	}
	if failure := turn.GetFailure(); failure != nil {
		ended.Error, ended.RateLimited, ended.Silent = failure.GetMessage(), failure.GetCode() == driver.CodeRateLimited, p.isClaude()
		if failure.GetCode() == driver.CodeLoggedOut {
			ended.Error = "API Error: 401 Invalid authentication credentials" // The adapter's words are BellTeam's own.
		}
		p.sayLocked("error", ended.Error)
	} else {
		recordTurn(strings.Join(prompts, "\n"), ended.Answer)
	}
	p.screen += ended.Answer + "\n"
	p.running, p.written.Endings = false, append(p.written.Endings, ended)
	p.written.Unanswered = p.written.Unanswered && ended.Silent
}
