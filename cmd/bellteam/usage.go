package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// respell turns what people type out of habit into what the parser knows, or says what to type instead.
func respell(arguments []string) ([]string, error) {
	if len(arguments) == 0 {
		return []string{"--help"}, nil
	}
	switch arguments[0] {
	case "help":
		return slices.Concat(arguments[1:], []string{"--help"}), nil
	case "--version":
		return []string{"version"}, nil
	case "start", "run", "serve":
		return nil, errors.New("the command that starts the server is `bellteam up`")
	case "stop", "down":
		return nil, errors.New("press Ctrl-C where `bellteam up` runs, or stop its service: " +
			"`docker compose stop`, `systemctl stop bellteam`")
	}
	return arguments, nil
}

// withUsage adds to a mistake on the command line how that command is written.
func withUsage(err error) error {
	mistake, isMistake := errors.AsType[*kong.ParseError](err)
	if !isMistake || mistake.Context == nil {
		return err
	}
	command := cmp.Or(mistake.Context.Selected(), mistake.Context.Model.Node)
	return fmt.Errorf("%w\nUsage: bellteam %s\nRun `%s --help` for more", err, strings.TrimSpace(command.Summary()), command.FullPath())
}
