// Package drivertest is the conformance suite for drivers. It knows only the driver interface, and
// runs the pinned CLIs on the scripted model.
package drivertest

import (
	"testing"

	"bellteam/deliverd/internal/driver"
)

// Suite names a driver and what it claims to do.
type Suite struct {
	// New gives the driver as a deliverd that has just started has it. All work on one data folder.
	New       func() driver.Driver
	Harnesses []string
	// Asks says that the driver can run bots whose permissions are ask.
	Asks bool
	// Terminal says that the driver types into the CLI's terminal. It then has no live text and no usage,
	// hands images over as paths, and stops a turn by closing the seat.
	Terminal bool
	// Prepare, if set, completes each bot.
	Prepare func(*testing.T, *Bot)
}

// A step checks one promise, and leaves the bot idle.
type step struct {
	promise string
	check   func(*testing.T, *Bot)
}

// Run checks every promise on every harness. Promises share a CLI where they can, to keep it quick.
func (s Suite) Run(t *testing.T) {
	scenarios := []step{
		{"Conversation", conversation},
		{"Stopping", stopping},
		{"Life", s.life},
		{"MissingCLISaysHowToInstall", missingCLI},
		{"LoggedOutCLISaysHowToSignIn", loggedOutCLI},
		{"UnreachableModelFailsTheTurn", unreachableModel},
	}
	if s.Asks {
		scenarios = append(scenarios, step{"Asking", asking})
	}
	for _, harness := range s.Harnesses {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			for _, scenario := range scenarios {
				t.Run(scenario.promise, func(t *testing.T) {
					b := NewBot(t, s.New(), harness)
					if b.terminal = s.Terminal; s.Prepare != nil {
						s.Prepare(t, b)
					}
					scenario.check(t, b)
				})
			}
		})
	}
}

// walk takes one running bot through steps, until one fails.
func walk(t *testing.T, b *Bot, steps ...step) {
	defer func() { b.t = t }()
	for _, s := range steps {
		if !t.Run(s.promise, func(t *testing.T) { b.t = t; s.check(t, b) }) {
			return
		}
	}
}
