package jev

import (
	"github.com/go-json-experiment/json"

	"bellteam/internal/fault"
)

// Question is one thing to judge. Jev judges each by itself.
type Question struct {
	Type         string         `json:"type"`
	Instructions string         `json:"instructions"`
	Criteria     map[string]any `json:"criteria"`
}

// Questions are asked, and answered, by name.
type Questions map[string]Question

// YesNo asks for a probability. yes and no say what each outcome means.
func YesNo(instructions, yes, no string) Question {
	return Question{"noul", instructions, map[string]any{"true": yes, "false": no}}
}

// Choice asks for one of the keys of options, whose values describe them.
func Choice(instructions string, options map[string]any) Question {
	return Question{"choice", instructions, options}
}

// Answer has the field that fits its question.
type Answer struct {
	Probability float64
	Choice      string
}

// readAnswers gives an answer for every question, or a fault.
func readAnswers(body []byte, questions Questions) (map[string]Answer, error) {
	var reply struct {
		Answers map[string]struct {
			Noul   *float64 `json:"noul"`
			Choice string   `json:"choice"`
		} `json:"answers"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fault.Upstream(CodeResponseInvalid, "Jev's reply is not the JSON that was expected.")
	}
	answers := map[string]Answer{}
	for name, question := range questions {
		given := reply.Answers[name]
		switch _, isOption := question.Criteria[given.Choice]; {
		case question.Type == "choice" && !isOption:
			return nil, fault.Upstream(CodeResponseInvalid, "Jev chose %.64q as %s, which was not on offer.", given.Choice, name)
		case question.Type == "choice":
			answers[name] = Answer{Choice: given.Choice}
		case given.Noul == nil || *given.Noul < 0 || *given.Noul > 1:
			return nil, fault.Upstream(CodeResponseInvalid, "Jev's reply has no probability for %s.", name)
		default:
			answers[name] = Answer{Probability: *given.Noul}
		}
	}
	return answers, nil
}
