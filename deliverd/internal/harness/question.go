package harness

import pb "bellteam/proto/bellteam/v1"

// Option is one of a question's, as both Claude Code and Codex give it.
type Option struct{ Label, Description string }

// NewQuestion makes a question that also takes the owner's own words, as the CLIs' own dialogs do.
func NewQuestion(text string, options []Option, multiple bool) *pb.Question {
	question := &pb.Question{Text: text, Choosing: &pb.Choosing{AllowOther: true, Multiple: multiple}}
	for _, option := range options {
		question.Options = append(question.Options, option.Label)
		question.Choosing.OptionNotes = append(question.Choosing.OptionNotes, option.Description)
	}
	return question
}

// AskQuestions puts questions to the owner one after another, also for a bot that asks no permission.
// done gets the answers, which end early at a question that got none. It is called at most once, and
// must not block.
func (t *Turns) AskQuestions(key string, questions []*pb.Question, done func(answers []string)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.askNextLocked(key, questions, nil, done)
}

func (t *Turns) askNextLocked(key string, questions []*pb.Question, answers []string, done func([]string)) {
	if len(answers) == len(questions) {
		done(answers)
		return
	}
	t.askLocked(request{
		key: key, question: questions[len(answers)],
		answer: func(bool, string) { done(answers) },
		reply:  func(text string) { t.askNextLocked(key, questions, append(answers, text), done) },
	})
}

// Answer passes on the owner's answer to a question. One that is no longer open is ignored.
func (t *Turns) Answer(id, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r, open := t.closeLocked(func(r request) bool { return r.id == id && r.question != nil }); open {
		r.reply(text)
	}
}
