package rule

import (
	"slices"

	pb "bellteam/proto/bellteam/v1"
)

// Allows reports whether an action needs no card: it only reads the bot's own folder and project, or a rule covers it.
func Allows(rules []*pb.Rule, action *pb.Action) bool {
	has := func(matches func(*pb.Rule) bool) bool { return slices.ContainsFunc(rules, matches) }
	switch {
	case action.GetCommand() != "":
		commands := parse(action.GetCommand())
		if len(commands) == 1 && has(func(r *pb.Rule) bool { return commands[0].startsWith(parseOne(r.GetPrefix())) }) {
			return true
		}
		return all(commands, func(c command) bool { return onlyReads(action, c) })
	case len(action.GetEdited()) > 0:
		return has(func(r *pb.Rule) bool { return r.GetEdits() == action.GetProjectDir() }) && editsPlainFiles(action)
	case action.GetTool() != "":
		return has(func(r *pb.Rule) bool { return r.GetTool() == action.GetTool() })
	}
	return all(action.GetRead(), func(path string) bool { return isOwn(action, path) })
}

// all reports whether there is a value, and each one passes.
func all[T any](values []T, passes func(T) bool) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(value T) bool { return !passes(value) })
}
