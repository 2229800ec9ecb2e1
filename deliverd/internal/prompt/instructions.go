// Package prompt writes all that a bot reads: its instructions, and the envelopes of its messages.
package prompt

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"strings"

	"bellteam/deliverd/internal/owner"
	"bellteam/internal/content/untrusted"
	pb "bellteam/proto/bellteam/v1"
)

//go:embed rules.md
var productRules string

// Instructions are a bot's standing instructions, by section.
type Instructions struct {
	Owner, UserRules, ProductRules, Bot string
}

// For gives a bot's instructions as they stand. A section whose file is broken is empty, and the
// owner has had a notice of it.
func For(ctx context.Context, owners *owner.Service, bot *pb.Bot) Instructions {
	instructions := ForAll(ctx, owners)
	instructions.Bot = botSection(bot)
	return instructions
}

// ForAll is For without a bot's own section.
func ForAll(ctx context.Context, owners *owner.Service) Instructions {
	instructions := Instructions{ProductRules: strings.TrimSpace(productRules)}
	if current, err := owners.Get(ctx); err == nil {
		instructions.Owner = ownerSection(current.GetDetails())
	}
	if rules, err := owners.Rules(ctx); err == nil {
		instructions.UserRules = "# User rules\n\nThe owner's rules for every bot. They outrank the product rules.\n\n" +
			cmp.Or(strings.TrimSpace(rules), "There are none.")
	}
	return instructions
}

func (i Instructions) sections() []string {
	return []string{i.Owner, i.UserRules, i.ProductRules, i.Bot}
}

// Shared is the part that is the same for all bots. The bot's own part follows it, from its folder.
func (i Instructions) Shared() string {
	return strings.Join([]string{i.Owner, i.UserRules, i.ProductRules}, "\n\n")
}

// Digest stands for the instructions, so that a later change can be found.
func (i Instructions) Digest() string {
	var digests []string
	for _, section := range i.sections() {
		digests = append(digests, digest(section))
	}
	return strings.Join(digests, " ")
}

// ChangedSince gives the sections that differ from those of an earlier Digest. Sending only these
// spares each turn the tokens of the rest, and keeps the CLI's cached prefix.
func (i Instructions) ChangedSince(earlier string) (changed []string) {
	for _, section := range i.sections() {
		if section != "" && !strings.Contains(earlier, digest(section)) {
			changed = append(changed, section)
		}
	}
	return changed
}

func digest(section string) string {
	sum := sha256.Sum256([]byte(section))
	return hex.EncodeToString(sum[:8])
}

func ownerSection(profile *pb.OwnerProfile) string {
	facts := [][2]string{
		{"Name", profile.GetName()}, {"Time zone", profile.GetTimezone()},
		{"X", profile.GetXUrl()}, {"GitHub", profile.GetGithubUrl()},
	}
	for _, link := range profile.GetLinks() {
		facts = append(facts, [2]string{link.GetLabel(), link.GetUrl()})
	}
	return section("The owner", facts, [][2]string{{"Profile", profile.GetProfile()}})
}

// botSection is defused, since other bots can edit a profile.
func botSection(bot *pb.Bot) string {
	profile := bot.GetProfile()
	return untrusted.Defuse(section("You",
		[][2]string{{"Id", bot.GetId()}, {"Name", profile.GetName()}, {"Position", profile.GetPosition()}},
		append(character(profile), [][2]string{
			{"Assignment from BellTeam", bot.GetAssignment()},
			{"Procedures", "Your working procedures are in `docs/`."},
			{"Skills", skills(bot.GetFolder())},
			{"Project", projectPart(bot)},
		}...)))
}

func character(profile *pb.BotProfile) [][2]string {
	return [][2]string{
		{"Profile", profile.GetProfileText()}, {"Personality", profile.GetPersonality()},
		{"Speech style", profile.GetSpeechStyle()}, {"Role", profile.GetRole()},
	}
}

// Identity is a profile as a page for people to read.
func Identity(profile *pb.BotProfile) string {
	page := section(profile.GetName(), [][2]string{{"Position", profile.GetPosition()}}, character(profile))
	return strings.TrimSpace(strings.Replace(page, "\n\n\n", "\n\n", 1)) + "\n"
}

// section lays out labelled facts as a list and labelled prose under headings, leaving out what is empty.
func section(title string, facts, prose [][2]string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", title)
	for _, fact := range facts {
		if fact[1] != "" {
			fmt.Fprintf(&out, "\n- %s: %s", fact[0], fact[1])
		}
	}
	for _, part := range prose {
		if body := strings.TrimSpace(part[1]); body != "" {
			fmt.Fprintf(&out, "\n\n## %s\n\n%s", part[0], body)
		}
	}
	return out.String()
}
