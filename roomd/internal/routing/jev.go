package routing

import (
	"cmp"
	"context"
	"slices"

	"bellteam/internal/content/attachment"
	"bellteam/internal/content/text"
	"bellteam/internal/jev"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/timeline"
)

// threshold is the least probability that a post needs an answer for which someone is woken.
const threshold = 0.6

// These cuts, in characters, keep a request within Jev's 32,000 tokens for the state and a question,
// in Japanese too.
const (
	maxCurrent   = 6000
	maxPreceding = 2000
	maxPurpose   = 2000
	// allRoles is shared among the members.
	allRoles = 4000
)

// Jev was trained mostly on English, so it is asked in English whatever the room speaks.
var needsAnswer = jev.YesNo(
	"In this group chat, does the current post call for someone to speak next? The preceding posts are only background.",
	"It asks a question, makes a request, or addresses or greets the members, even just to test them or ask how they are.",
	"It only acknowledges, accepts, thanks, reports or concludes. That the topic could go on is not enough.",
)

const whoAnswers = "If someone should speak next, which member? " +
	"Prefer one whom the current post addresses, then the one whose job fits it."

type (
	state struct {
		Room      roomState `json:"room"`
		Members   []member  `json:"members"`
		Current   speech    `json:"current"`
		Preceding []speech  `json:"preceding"`
	}
	roomState struct {
		Name    string `json:"name"`
		Purpose string `json:"purpose"`
	}
	member struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		Position string `json:"position"`
		Role     string `json:"role"`
	}
	speech struct {
		Speaker string `json:"speaker"`
		Text    string `json:"text"`
		Trust   string `json:"trust,omitempty"`
	}
)

func (r Router) byJev(ctx context.Context, key string, post *pb.Item) (*pb.Routing, error) {
	preceding, err := timeline.PostsBefore(ctx, r.DB, post, 2)
	if err != nil {
		return nil, err
	}
	members, situation := post.GetPost().GetRoom().GetMembers(), describe(post, preceding)
	questions := jev.Questions{"continue": needsAnswer}
	// Jev may refuse a choice of one.
	if len(members) > 1 {
		options := map[string]any{}
		for _, m := range situation.Members {
			options[m.ID] = m
		}
		questions["responder"] = jev.Choice(whoAnswers, options)
	}
	answers, err := r.Jev.Ask(ctx, key, situation, questions)
	if err != nil || answers["continue"].Probability < threshold {
		return chosen(pb.RoutingMethod_ROUTING_METHOD_JEV), err
	}
	isChoice := func(m *pb.Identity) bool { return len(members) == 1 || m.GetId() == answers["responder"].Choice }
	return chosen(pb.RoutingMethod_ROUTING_METHOD_JEV, members[slices.IndexFunc(members, isChoice)]), nil
}

func describe(post *pb.Item, preceding []*pb.Item) state {
	room := post.GetPost().GetRoom()
	s := state{Room: roomState{room.GetName(), text.Cut(room.GetPurpose(), maxPurpose)}, Current: speechOf(post, maxCurrent)}
	for _, m := range room.GetMembers() {
		role := text.Cut(m.GetRole(), allRoles/len(room.GetMembers()))
		s.Members = append(s.Members, member{m.GetId(), m.GetName(), m.GetPosition(), role})
	}
	for _, earlier := range preceding {
		s.Preceding = append(s.Preceding, speechOf(earlier, maxPreceding))
	}
	return s
}

// speechOf cuts the middle out of a long post, since the request is often at its end.
func speechOf(post *pb.Item, limit int) speech {
	said := withoutMentions(post)
	if characters := []rune(said); len(characters) > limit {
		said = string(characters[:limit/2]) + " … " + string(characters[len(characters)-limit/2:])
	} else if said == "" {
		said = cmp.Or(attachment.Caption(post), "(an image)")
	}
	spoken := speech{Speaker: post.GetSender().GetName(), Text: said}
	if post.GetPost().GetGuest() != nil {
		spoken.Trust = "untrusted"
	}
	return spoken
}
