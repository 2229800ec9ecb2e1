package main

import (
	"os"
	"path/filepath"
)

// These last for as long as their file is there.
const (
	// version holds the version to be.
	troubleVersion = "version"
	// without holds a tool, or tool.argument, that is not offered.
	troubleWithout = "without"
	// hold-receipt keeps back the result of a send that has been typed.
	troubleHoldReceipt = "hold-receipt"
	// counts-unknown makes the counts of pty_observe null.
	troubleCountsUnknown = "counts-unknown"
	// dialog holds the reason for which pty_observe finds a CLI blocked.
	troubleDialog = "dialog"
	// asleep has pty_observe report a seat that was put to sleep after 30 idle minutes.
	troubleAsleep = "asleep"
	// logged-out is for agent_auth, which removes it at a login.
	troubleLoggedOut = "logged-out"
)

// These happen once.
const (
	// refuse holds the key of one of sendRefusals.
	troubleRefuse = "refuse"
	// die holds "before" or "after": when, around typing a send, Aiterm dies.
	troubleDie = "die"
	// cli-dies kills the CLI between the checks of a send and its paste.
	troubleCLIDies = "cli-dies"
	// session-dies does the same to the whole session.
	troubleSessionDies = "session-dies"
	// unregistered loses the registration as a send arrives.
	troubleUnregistered = "unregistered"
	// residue leaves a send in the input box.
	troubleResidue = "residue"
	// dropped loses a steer.
	troubleDropped = "dropped"
	// late lets a steer reach the CLI just as the turn ends.
	troubleLate = "late"
	// blocked holds the reason for which a launch stops at a screen.
	troubleBlocked = "blocked"
	// pasting refuses a close.
	troublePasting = "pasting"
	// waiter holds the line that the next waiter prints at once.
	troubleWaiter = "waiter"
	// record holds the status that the next observer-read gives.
	troubleRecord = "record"
)

func troublePath(name string) string { return filepath.Join(os.TempDir(), "aiterm-troubles", name) }

func lasting(name string) (detail string, present bool) {
	content, err := os.ReadFile(troublePath(name))
	return string(content), err == nil
}

func once(name string) (detail string, present bool) {
	detail, present = lasting(name)
	return detail, present && os.Remove(troublePath(name)) == nil
}

func happens(name string) bool {
	_, present := once(name)
	return present
}

func isLoggedOut() bool {
	_, present := lasting(troubleLoggedOut)
	return present
}
