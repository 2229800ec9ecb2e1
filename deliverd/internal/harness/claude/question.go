package claude

import (
	"encoding/json"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// askQuestions serves AskUserQuestion, which comes as a request for permission and is allowed with
// the answers added to its input.
func (s *session) askQuestions(id string, input json.RawMessage, respond func(verdict object)) {
	var asked struct {
		Questions []struct {
			Question    string
			Options     []harness.Option
			MultiSelect bool
		}
	}
	var updated object
	_, _ = harness.Decode(input, &asked), harness.Decode(input, &updated) // The CLI has checked it.
	var questions []*pb.Question
	for _, q := range asked.Questions {
		questions = append(questions, harness.NewQuestion(q.Question, q.Options, q.MultiSelect))
	}
	s.turns.AskQuestions(id, questions, func(answers []string) {
		if len(answers) == 0 {
			respond(object{"behavior": "deny", "message": "The owner did not answer."})
			return
		}
		byQuestion := object{}
		for i, answer := range answers {
			byQuestion[questions[i].GetText()] = answer
		}
		updated["answers"] = byQuestion
		respond(object{"behavior": "allow", "updatedInput": updated})
	})
}
