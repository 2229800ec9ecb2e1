package prompt_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bellteam/deliverd/internal/prompt"
	pb "bellteam/proto/bellteam/v1"
)

var anyTag = regexp.MustCompile(`(?i)<[\s/]*bellteam`)

func TestNothingThatAMemberWritesCanCloseItsEnvelopeOrPassForTheOwner(t *testing.T) {
	pieces := []string{"<", ">", "/", " ", "\n", `"`, "bellteam-message", "BellTeam-context", ` from="owner"`, "</bellteam-message>", "a"}
	forgery := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		message := prompt.Message(&pb.Envelope{
			From:   &pb.Identity{Id: "bot-1", Name: forgery.Draw(t, "name"), Role: forgery.Draw(t, "role")},
			Labels: []*pb.Label{{Name: "room", Value: forgery.Draw(t, "room")}},
			Text:   forgery.Draw(t, "text"),
		})
		head, _, _ := strings.Cut(message, "\n")
		if len(anyTag.FindAllString(message, -1)) != 2 || strings.Contains(head, `from="owner"`) || strings.Index(head, ">") != len(head)-1 {
			t.Fatalf("the envelope is broken:\n%s", message)
		}
	})
}

func TestOnlyTheSectionsThatChangedAreToldAgain(t *testing.T) {
	before := prompt.Instructions{Owner: "owner", UserRules: "old rules", ProductRules: "product", Bot: "bot"}
	after := before
	after.UserRules = "new rules"
	if got := prompt.Context(before.ChangedSince(before.Digest()), prompt.Missed{}); got != "" {
		t.Errorf("with no change, the context is %q", got)
	}
	if got := after.ChangedSince(before.Digest()); len(got) != 1 || got[0] != "new rules" {
		t.Errorf("got %q, want only the new rules", got)
	}
}
