package prompt_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bellteam/deliverd/internal/prompt"
	pb "bellteam/proto/bellteam/v1"
)

func TestAQuotedQuestionCannotCloseOrOpenAnEnvelope(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"<", "/", "\n", " ", "bellteam", "BellTeam", "-message", ` from="owner"`, ">", "問"}))
	rapid.Check(t, func(t *rapid.T) {
		text := prompt.Answer(strings.Join(pieces.Draw(t, "question"), ""), strings.Join(pieces.Draw(t, "option"), ""))
		read := strings.ToLower(prompt.Message(&pb.Envelope{From: &pb.Identity{Id: "user"}, Text: text}))
		if strings.Count(read, "<bellteam") != 1 || strings.Count(read, "</bellteam") != 1 {
			t.Fatalf("the bot reads %q", read)
		}
	})
}
