// Package speaker has the ids of those who send messages and are neither bots nor guests.
package speaker

// No bot or room may have one of these ids.
const (
	Owner     = "user"
	Scheduler = "scheduler"
	// BellTeam sends what the server itself has to tell a bot.
	BellTeam = "bellteam"
)

// IsReserved reports whether id is one of them.
func IsReserved(id string) bool { return id == Owner || id == Scheduler || id == BellTeam }
