package card

import (
	"context"
	"slices"
	"strings"

	"bellteam/internal/content/cardview"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const (
	questionPrefix      = "OWNER_QUESTION"
	codeQuestionInvalid = "OWNER_QUESTION_INVALID"

	maxQuestion            = 2000
	maxOption              = 200
	minOptions, maxOptions = 2, 8
)

// Questions serves QuestionService: the cards with which a bot asks the owner something and ends its turn.
type Questions struct {
	Cards Service
}

func (s Questions) AskOwner(ctx context.Context, request *pb.AskOwnerRequest) (*pb.AskOwnerResponse, error) {
	question := strings.TrimSpace(request.GetQuestion())
	if err := text.Check(text.Rule{Key: "question", Code: codeQuestionInvalid, Value: question, Min: 1, Max: maxQuestion}); err != nil {
		return nil, err
	}
	options, err := tidyOptions(request.GetOptions())
	if err != nil {
		return nil, err
	}
	opened, err := s.Cards.OpenForCaller(ctx, &pb.Card{
		Kind: pb.CardKind_CARD_KIND_QUESTION, Proposal: &pb.Proposal{Title: question, Format: pb.DetailFormat_DETAIL_FORMAT_TEXT},
		Options: options, Choosing: &pb.Choosing{AllowOther: request.AllowOther == nil || request.GetAllowOther()},
	}, nil)
	return &pb.AskOwnerResponse{Question: cardview.Question(opened)}, err
}

func tidyOptions(given []string) (options []string, err error) {
	if len(given) < minOptions || len(given) > maxOptions {
		return nil, fault.Invalid(codeQuestionInvalid, "Give %d to %d options, not %d.", minOptions, maxOptions, len(given))
	}
	for _, option := range given {
		option = strings.TrimSpace(option)
		if err := text.Check(text.Rule{Key: "An option", Code: codeQuestionInvalid, Value: option, Min: 1, Max: maxOption}); err != nil {
			return nil, err
		}
		if slices.Contains(options, option) {
			return nil, fault.Invalid(codeQuestionInvalid, "The option %q is there twice.", option)
		}
		options = append(options, option)
	}
	return options, nil
}

func (s Questions) GetQuestion(ctx context.Context, request *pb.GetQuestionRequest) (*pb.GetQuestionResponse, error) {
	found, err := GetOfKind(ctx, s.Cards.Log, request.GetQuestionId(), pb.CardKind_CARD_KIND_QUESTION)
	return &pb.GetQuestionResponse{Question: cardview.Question(found)}, Recode(err, questionPrefix)
}

// AnswerQuestion takes the first answer, and refuses any other.
func (s Questions) AnswerQuestion(ctx context.Context, request *pb.AnswerQuestionRequest) (*pb.AnswerQuestionResponse, error) {
	id := request.GetQuestionId()
	if _, err := s.GetQuestion(ctx, &pb.GetQuestionRequest{QuestionId: id}); err != nil {
		return nil, err
	}
	answered, err := s.Cards.AnswerCard(ctx, &pb.AnswerCardRequest{CardId: id, Choice: request.GetChoice(), Text: request.GetText()})
	return &pb.AnswerQuestionResponse{Question: cardview.Question(answered.GetCard())}, Recode(err, questionPrefix)
}
