package codex

import (
	"slices"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

type question struct {
	ID, Question string
	Options      []harness.Option
	IsSecret     bool
}

// askQuestions serves request_user_input. A question for a secret gets no answer, since a card's is stored.
func (s *session) askQuestions(key string, asked []question, respond func(object)) {
	asked = slices.DeleteFunc(asked, func(q question) bool { return q.IsSecret })
	var questions []*pb.Question
	for _, q := range asked {
		questions = append(questions, harness.NewQuestion(q.Question, q.Options, false))
	}
	s.turns.AskQuestions(key, questions, func(answers []string) {
		byID := object{}
		for i, answer := range answers {
			byID[asked[i].ID] = object{"answers": []string{answer}}
		}
		respond(object{"answers": byID})
	})
}
