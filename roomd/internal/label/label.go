// Package label keeps accounts from passing for the owner, for a bot or for each other. A label is what rooms call an account.
package label

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"bellteam/internal/content/lookalike"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/timeline/speaker"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
)

var ownerWords = []string{directory.OwnerLabel, "オーナー"}

// Guard checks new labels, and renames an account when the owner or a bot takes its name.
type Guard struct {
	Log       *changelog.Log
	Directory directory.Client

	// mu is held from reading the bots' names to storing a label, so that a bot made in between is not missed.
	mu sync.Mutex
	// heard has each bot's name as it was last compared with the labels, by its id.
	heard map[string]string
}

func NewGuard(log *changelog.Log, bots directory.Client) *Guard {
	return &Guard{Log: log, Directory: bots, heard: map[string]string{}}
}

// names are those that a label must not resemble.
type names []lookalike.Shape

func (n *names) add(all ...string) {
	for _, name := range all {
		*n = append(*n, lookalike.Of(name))
	}
}

func (n names) has(label string) bool { return slices.ContainsFunc(n, lookalike.Of(label).Resembles) }

// reserved gives the names of the server's own voices, and each way in which rooms show one of some bots.
func reserved(bots []*pb.BotProfile, owner *pb.Identity) (taken names) {
	taken.add(ownerWords...)
	taken.add(event.System().GetName(), speaker.Scheduler, speaker.BellTeam)
	for _, bot := range bots {
		name := bot.GetName()
		taken.add(name, name+" "+bot.GetPosition(), name+"."+directory.OwnerLabel, name+"."+directory.Handle(owner))
	}
	return taken
}

func (g *Guard) everyReserved(ctx context.Context) (names, *pb.Identity, error) {
	bots, err := g.Directory.Profiles(ctx)
	if err != nil {
		return nil, nil, err
	}
	owner, err := g.Directory.Owner(ctx)
	return reserved(bots, owner), owner, err
}

// Give runs store if the owner may give a label to an account. The owner's own name is free for the owner's own agent.
func (g *Guard) Give(ctx context.Context, label string, store func(*changelog.Tx) error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	taken, _, err := g.everyReserved(ctx)
	if err != nil {
		return err
	} else if taken.has(label) {
		return fault.Conflict("KEY_LABEL_RESERVED", "%q could be taken for the owner or for a bot. Choose another label.", label)
	}
	return g.Log.Write(ctx, store)
}

// Pick runs store with a name that a person has typed for their account, if nobody else is called like that.
func (g *Guard) Pick(ctx context.Context, accountID, typed string, store func(tx *changelog.Tx, label string) error) error {
	label := text.OneLine(typed)
	if err := account.CheckLabel("name", "NAME_INVALID", label); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	taken, owner, err := g.everyReserved(ctx)
	if err != nil {
		return err
	}
	taken.add(owner.GetName())
	accounts, err := account.All(ctx, g.Log)
	if err != nil {
		return err
	}
	for _, other := range accounts {
		if other.GetId() != accountID {
			taken.add(other.GetLabel())
		}
	}
	if taken.has(label) || claimsOwner(label) {
		return fault.Conflict("NAME_TAKEN", "%q is somebody else's name here, or looks too much like it. Choose another.", label)
	}
	return g.Log.Write(ctx, func(tx *changelog.Tx) error { return store(tx, label) })
}

// claimsOwner finds a name such as "Aki (owner)".
func claimsOwner(label string) bool {
	var words names
	words.add(strings.FieldsFunc(label, func(r rune) bool { return strings.ContainsRune(" .-_(（[", r) })...)
	return slices.ContainsFunc(ownerWords, words.has)
}

// Rename changes an account's label, in its rooms too.
func Rename(ctx context.Context, tx *changelog.Tx, accountID, label string) error {
	tx.Changed(pb.ChangeKind_CHANGE_KIND_TEAMS, "")
	return cmp.Or(account.Relabel(ctx, tx, accountID, label), member.Relabel(ctx, tx, accountID, label))
}

// Hear follows deliverd's changes of the owner and the bots. deliverd knows no accounts, so where one of those
// takes an account's name, the account gives way.
func (g *Guard) Hear(ctx context.Context, seen *pb.WatchResponse) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	accounts, err := account.All(ctx, g.Log)
	switch {
	case len(accounts) == 0:
		clear(g.heard)
		return err
	case seen.GetStart() != nil:
		clear(g.heard)
	case !g.mayClash(ctx, seen.GetChange().GetChanged()):
		return nil
	}
	if err = g.settle(ctx, accounts); err != nil {
		clear(g.heard) // The change will be heard again.
	}
	return err
}

// settle renames each account that could pass for the owner or a bot.
func (g *Guard) settle(ctx context.Context, accounts []*gp.Account) error {
	taken, owner, err := g.everyReserved(ctx)
	if err != nil {
		return err
	}
	var owners names
	owners.add(owner.GetName())
	for _, a := range accounts {
		clashes := taken.has(a.GetLabel())
		if !clashes && owners.has(a.GetLabel()) {
			isOwnersAgent, err := account.IsOnlyOwnersKey(ctx, g.Log, a.GetId())
			if err != nil {
				return err
			}
			clashes = !isOwnersAgent
		}
		if clashes {
			if err := g.giveWay(ctx, a, accounts, slices.Concat(taken, owners)); err != nil {
				return err
			}
		}
	}
	return nil
}

// mayClash passes over the many changes, such as a turn's start, that leave a bot's name as it was.
func (g *Guard) mayClash(ctx context.Context, changed *pb.Changed) bool {
	if changed.GetKind() != pb.ChangeKind_CHANGE_KIND_BOTS {
		return changed.GetKind() == pb.ChangeKind_CHANGE_KIND_OWNER
	}
	bot, err := g.Directory.Bot(ctx, changed.GetId())
	name := bot.GetName() + " " + bot.GetPosition()
	if err == nil && g.heard[changed.GetId()] == name {
		return false
	}
	g.heard[changed.GetId()] = name
	return true
}

func (g *Guard) giveWay(ctx context.Context, a *gp.Account, accounts []*gp.Account, taken names) error {
	for _, other := range accounts {
		taken.add(other.GetLabel())
	}
	stem := text.Cut(a.GetLabel(), account.MaxLabel-len(" (guest 9999)"))
	a.Label = stem + " (guest)"
	for number := 2; taken.has(a.GetLabel()); number++ {
		a.Label = fmt.Sprintf("%s (guest %d)", stem, number)
	}
	slog.InfoContext(ctx, "renamed an account that could pass for the owner or a bot", "account", a.GetId())
	return g.Log.Write(ctx, func(tx *changelog.Tx) error { return Rename(ctx, tx, a.GetId(), a.GetLabel()) })
}
