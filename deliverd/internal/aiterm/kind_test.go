package aiterm

import (
	"testing"

	"bellteam/internal/test/expect"
)

func TestClaudeCodesLimitTextsAreLimitsOfThePlanOrOfOneModel(t *testing.T) {
	for words, model := range map[string]string{
		"You've hit your 5-hour limit · resets 6:50pm (Asia/Tokyo)":  "",
		"You've hit your weekly limit · resets Mon 9am":              "",
		"Usage limit reached · continuing automatically at 7pm":      "",
		"You've hit your Opus limit · resets 3pm":                    "opus",
		"You've hit your weekly Sonnet limit · resets Mon 9am":       "sonnet",
		"You've hit your Fable limit. Switch to Opus to keep going.": "fable",
	} {
		s := new(seat)
		s.emitEnd(nil, "", s.failure(words))
		limit := s.Events[0].GetTurnEnded().GetUsageLimit()
		expect.Equal(t, "that this is a limit: "+words, limit != nil, true)
		expect.Equal(t, "the model of: "+words, limit.GetModel(), model)
	}
}
