package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// areAlike reports whether two bots could not be told apart by name. Those of one name need different positions.
func areAlike(a, b *pb.BotProfile) bool {
	same := func(a, b string) bool { return strings.EqualFold(text.OneLine(a), text.OneLine(b)) }
	if same(displayName(a), displayName(b)) {
		return true
	}
	return same(a.GetName(), b.GetName()) && (a.GetPosition() == "" || b.GetPosition() == "")
}

// namesake gives the index of another bot that is called like this one, or -1.
func namesake(bots []*pb.Bot, id string, profile *pb.BotProfile) int {
	return slices.IndexFunc(bots, func(other *pb.Bot) bool { return other.GetId() != id && areAlike(other.GetProfile(), profile) })
}

func (s *Store) checkNameIsFree(ctx context.Context, id string, profile *pb.BotProfile) error {
	bots, err := s.List(ctx)
	if i := namesake(bots, id, profile); i >= 0 {
		return fault.Conflict("BOT_DUPLICATE",
			"There is a bot called %q already. Choose another name, or give the two different positions.", bots[i].GetDisplayName())
	}
	return err
}

// NumberName adds a number to a name that is in use. It is for a name that nobody has chosen just now.
func (s *Store) NumberName(ctx context.Context, id string, profile *pb.BotProfile) error {
	bots, err := s.List(ctx)
	stem := text.Cut(profile.GetName(), maxTitle-len(" 9999"))
	for number := 2; namesake(bots, id, profile) >= 0; number++ {
		profile.Name = fmt.Sprint(stem, " ", number)
	}
	return err
}
