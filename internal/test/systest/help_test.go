package systest_test

import (
	"testing"

	"bellteam/internal/test/systest"
)

func TestANewcomersGuessesOnTheCommandLineLeadSomewhere(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	mentions(t, s.Run("help"), "Looking after the server", "backup")
	mentions(t, s.Run("help", "key", "create"), "Usage: bellteam key create <label>")
	mentions(t, s.Run("--version"), s.Run("version"))
	commandFails(t, s.Try("start"), "bellteam up")
	commandFails(t, s.Try("stop"), "Ctrl-C")
	commandFails(t, s.Try("send", "Mio"), "Usage: bellteam send <bot> <text>", "bellteam send --help")
	commandFails(t, s.Try("stauts"), `"status"`, "`bellteam --help`")
}
