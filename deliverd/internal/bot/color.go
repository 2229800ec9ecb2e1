package bot

import (
	"cmp"
	"context"
	"slices"

	pb "bellteam/proto/bellteam/v1"
)

// defaultColor is that of a bot.json which names none.
const defaultColor = "violet"

// colors are in the order in which new bots get them.
var colors = []string{defaultColor, "rose", "indigo", "aqua", "copper", "moss", "plum", "navy"}

// VaryColor gives a new bot a color that the fewest bots have: its own if that is one, else the first.
// It is for a color that nobody has chosen just now.
func (s *Store) VaryColor(ctx context.Context, profile *pb.BotProfile) error {
	bots, err := s.List(ctx)
	uses := map[string]int{}
	for _, other := range bots {
		uses[other.GetProfile().GetColor()]++
	}
	candidates := append([]string{cmp.Or(profile.GetColor(), defaultColor)}, colors...)
	profile.Color = slices.MinFunc(candidates, func(a, b string) int { return cmp.Compare(uses[a], uses[b]) })
	return err
}
