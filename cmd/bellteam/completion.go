package main

import (
	"context"
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"bellteam/internal/daemon"
	"bellteam/internal/daemon/logs"
)

// Each script asks `bellteam complete`, so none can fall behind the binary.
//
//go:embed completion
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (c *completionCommand) Run() error {
	script, err := completionScripts.ReadFile("completion/" + c.Shell)
	if err == nil {
		_, err = os.Stdout.Write(script)
	}
	return err
}

// completeCommand prints what may stand for the last of its words. With nothing printed, the shell offers files.
type completeCommand struct {
	Words []string `arg:""`
}

func (c *completeCommand) Run(ctx context.Context, line *kong.Context) error {
	before := c.Words[:len(c.Words)-1]
	names := func(kind string) []string { return namesOnServer(ctx, before, kind) }
	for _, candidate := range complete(line.Model.Node, before, c.Words[len(c.Words)-1], names) {
		fmt.Println(candidate)
	}
	return nil
}

func complete(command *kong.Node, before []string, begun string, names func(kind string) []string) (candidates []string) {
	if flag, value, isJoined := strings.Cut(begun, "="); isJoined && strings.HasPrefix(flag, "--") {
		for _, candidate := range complete(command, append(slices.Clip(before), flag), value, names) {
			candidates = append(candidates, flag+"="+candidate)
		}
		return candidates
	}
	var awaited *kong.Flag
	given := 0
	for _, word := range before {
		flags := slices.Concat(command.AllFlags(true)...)
		flag := slices.IndexFunc(flags, func(f *kong.Flag) bool { return word == "--"+f.Name || word == "-"+string(f.Short) })
		child := slices.IndexFunc(command.Children, func(n *kong.Node) bool { return word == n.Name || slices.Contains(n.Aliases, word) })
		switch {
		case word == "=": // Bash splits --flag=value in three.
		case awaited != nil:
			awaited = nil
		case flag >= 0 && !flags[flag].IsBool():
			awaited = flags[flag]
		case child >= 0:
			command = command.Children[child]
		case !strings.HasPrefix(word, "-"):
			given++
		}
	}
	switch {
	case awaited != nil:
		candidates = append(awaited.EnumSlice(), names(strings.ToLower(awaited.PlaceHolder))...)
	case strings.HasPrefix(begun, "-"):
		for _, flag := range slices.Concat(command.AllFlags(true)...) {
			candidates = append(candidates, "--"+flag.Name)
		}
	case given == 0 && command.Name == "restart":
		candidates = slices.Clone(daemon.Names)
	case given == 0 && command.Name == "logs":
		candidates = slices.Clone(logs.Names)
	case given < len(command.Positional):
		candidates = append(command.Positional[given].EnumSlice(), names(command.Positional[given].Name)...)
	default:
		for _, child := range command.Children {
			if !child.Hidden {
				candidates = append(candidates, child.Name)
			}
		}
	}
	return slices.DeleteFunc(candidates, func(candidate string) bool { return candidate == "" || !strings.HasPrefix(candidate, begun) })
}
