//go:build !linux

package supervisor

import "syscall"

// Only Linux has subreapers. Elsewhere orphans go to init, and seats are left to the lifeline.
func adoptOrphans() error { return nil }

// childAttributes keeps the terminal's Ctrl-C from a daemon, so that we stop things in order.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func ownChildren() []int { return nil }
