package hook

import (
	"crypto/rand"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/payload"
)

const (
	maxName             = 100
	maxPrompt           = 8000
	maxSecret           = 500
	maxConditions       = 20
	maxCondition        = 500
	maxWindowSeconds    = 24 * 60 * 60
	defaultTurnsPerHour = 12
	maxTurnsPerHour     = 3600
)

// newSecret has 130 random bits.
func newSecret() string { return strings.ToLower(rand.Text()) }

// change copies the named fields of given into settings.
func change(settings, given *pb.HookSettings, fields []string) {
	to, from := settings.ProtoReflect(), given.ProtoReflect()
	for _, name := range fields {
		switch field := to.Descriptor().Fields().ByName(protoreflect.Name(name)); {
		case field == nil:
		case from.Has(field):
			to.Set(field, from.Get(field))
		default:
			to.Clear(field)
		}
	}
	if slices.Contains(fields, "signed") && !given.GetSigned() {
		settings.SigningSecret = given.GetSigningSecret()
	}
}

// tidy fills in the defaults, and gives the fault of the first thing that is wrong.
func tidy(s *pb.HookSettings) error {
	s.Name, s.Prompt = strings.TrimSpace(s.GetName()), strings.TrimSpace(userfile.UnixLines(s.GetPrompt()))
	s.Enabled = new(s.Enabled == nil || s.GetEnabled())
	if s.TurnsPerHour == nil {
		s.TurnsPerHour = new(int32(defaultTurnsPerHour))
	}
	s.SigningSecret = strings.TrimSpace(s.GetSigningSecret())
	if s.GetSigned() && s.GetSigningSecret() == "" {
		s.SigningSecret = newSecret()
	}
	s.Signed = s.GetSigningSecret() != ""
	switch {
	case s.GetWindowSeconds() < 0 || s.GetWindowSeconds() > maxWindowSeconds:
		return fault.Invalid("HOOK_WINDOW_INVALID", "windowSeconds must be from 0 to %d (a day).", maxWindowSeconds)
	case s.GetTurnsPerHour() < 1 || s.GetTurnsPerHour() > maxTurnsPerHour:
		return fault.Invalid("HOOK_RATE_INVALID", "turnsPerHour must be from 1 to %d.", maxTurnsPerHour)
	}
	err := text.Check(
		text.Rule{Key: "name", Code: "HOOK_NAME_INVALID", Value: s.GetName(), Min: 1, Max: maxName, OneLine: true},
		text.Rule{Key: "prompt", Code: "HOOK_PROMPT_INVALID", Value: s.GetPrompt(), Min: 1, Max: maxPrompt},
		text.Rule{Key: "signingSecret", Code: "HOOK_SECRET_INVALID", Value: s.GetSigningSecret(), Max: maxSecret, OneLine: true},
	)
	if err != nil {
		return err
	}
	s.Filter, err = tidyFilter(s.GetFilter())
	return err
}

func tidyFilter(given []string) (lines []string, err error) {
	for _, line := range given {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if lines = append(lines, line); len(lines) > maxConditions || text.Length(line) > maxCondition {
			return nil, fault.Invalid("HOOK_FILTER_INVALID", "A filter has at most %d lines of %d characters.", maxConditions, maxCondition)
		}
		if _, err := payload.ParseCondition(line); err != nil {
			return nil, err
		}
	}
	return lines, nil
}

func checkTargets(targets, members []string) error {
	for _, target := range targets {
		if !slices.Contains(members, target) {
			return fault.Invalid("ROOM_MEMBERS_INVALID", "targets must be ids of a room's members, and %.100q is not one.", target)
		}
	}
	return nil
}
