package main

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	pb "bellteam/proto/bellteam/v1"
)

// namesOnServer gives what may stand for an argument that is a bot, a room, a chat or a card. It asks the server that
// the words before it name, and gives nothing if that does not answer at once.
func namesOnServer(ctx context.Context, before []string, kind string) (names []string) {
	if !slices.Contains([]string{"bot", "room", "chat", "card"}, kind) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	s, err := sessionOf(ctx, before)
	if err != nil {
		return nil
	}
	// Bots choose names too, and bash puts a completion on the line unquoted. So only a plain word is offered.
	isPlain := regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.-]*$`).MatchString
	offer := func(words ...string) {
		if i := slices.IndexFunc(words, isPlain); i >= 0 {
			names = append(names, words[i])
		}
	}
	bots, rooms, cards := new(pb.ListBotsResponse), new(pb.ListRoomsResponse), new(pb.ListCardsResponse)
	if (kind == "bot" || kind == "chat") && s.get(ctx, "/api/bots?avatar=omit", bots) == nil {
		for _, bot := range bots.GetBots() {
			offer(bot.GetProfile().GetName(), bot.GetId())
		}
	}
	if (kind == "room" || kind == "chat") && s.get(ctx, "/api/rooms?avatar=omit", rooms) == nil {
		for _, room := range rooms.GetRooms() {
			offer(room.GetRoom().GetProfile().GetName(), room.GetRoom().GetId())
		}
	}
	if kind == "card" && s.get(ctx, "/api/cards", cards) == nil {
		for _, card := range cards.GetCards() {
			offer(shortID(card))
		}
	}
	return names
}

// sessionOf reads the flags that name a server from an unfinished command line.
func sessionOf(ctx context.Context, words []string) (*session, error) {
	var chosen []string
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "=" }) // Bash splits --flag=value in three.
	for i, word := range words {
		if is, hasValue := isServerFlag(word); hasValue {
			chosen = append(chosen, word)
		} else if is {
			chosen = append(chosen, words[i:min(i+2, len(words))]...)
		}
	}
	var flags struct {
		rootFlag
		serverFlags
	}
	line, err := kong.Must(&flags, kong.Vars{"root": ""}).Parse(chosen)
	if err != nil {
		return nil, err
	}
	return flags.ProvideSession(ctx, line, &flags.rootFlag)
}
