package server_test

import (
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestANewcomersGuessesOnTheCommandLineLeadSomewhere(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	expect.Mentions(t, s.Run("help"), "Looking after the server", "backup")
	expect.Mentions(t, s.Run("help", "key", "create"), "Usage: bellteam key create <label>")
	expect.Mentions(t, s.Run("--version"), s.Run("version"))
	systest.CommandFails(t, s.Try("start"), "bellteam up")
	systest.CommandFails(t, s.Try("stop"), "Ctrl-C")
	systest.CommandFails(t, s.Try("send", "Mio"), "Usage: bellteam send <chat> [<text> ...]", "bellteam send --help")
	systest.CommandFails(t, s.Try("stauts"), `"status"`, "`bellteam --help`")
}
