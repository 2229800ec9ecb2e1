package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const howToStopTheServer = "press Ctrl-C where `bellteam up` runs, or stop its service: `docker compose stop`, `systemctl stop bellteam`"

var errNothingToChange = errors.New("say what to change: --help lists the flags")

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
	case "down":
		return nil, errors.New(howToStopTheServer)
	}
	return commandFirst(arguments), nil
}

// commandFirst moves the command before the flags that say which server is meant. Only a command knows those.
func commandFirst(arguments []string) []string {
	for i := 0; i < len(arguments); i++ {
		switch is, hasValue := isServerFlag(arguments[i]); {
		case !strings.HasPrefix(arguments[i], "-"):
			return slices.Concat(arguments[i:i+1], arguments[:i], arguments[i+1:])
		case !is:
			return arguments
		case !hasValue:
			i++
		}
	}
	return arguments
}

func isServerFlag(word string) (is, hasValue bool) {
	flag, _, hasValue := strings.Cut(word, "=")
	is = slices.Contains([]string{"--root", "--url", "--token", "--token-file"}, flag)
	return is, is && hasValue
}

// withUsage adds to a mistake on the command line how that command is written.
func withUsage(err error) error {
	mistake, isMistake := errors.AsType[*kong.ParseError](err)
	if !isMistake || mistake.Context == nil {
		return err
	}
	hideAliases(mistake.Context.Model.Node)
	command := cmp.Or(mistake.Context.Selected(), mistake.Context.Model.Node)
	return fmt.Errorf("%w\nUsage: bellteam %s\nRun `%s --help` for more", err, strings.TrimSpace(command.Summary()), command.FullPath())
}

func printHelp(options kong.HelpOptions, line *kong.Context) error {
	hideAliases(line.Model.Node)
	return kong.DefaultHelpPrinter(options, line)
}

// hideAliases keeps a usage line as it is typed. kong would write "hook (hooks) add (create)".
func hideAliases(command *kong.Node) {
	command.Aliases = nil
	for _, child := range command.Children {
		hideAliases(child)
	}
}
