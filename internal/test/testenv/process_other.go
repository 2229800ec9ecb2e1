//go:build !linux

package testenv

import "syscall"

// Isolate does nothing here: only Linux has network namespaces.
func Isolate() {}

// EndWithParent asks for nothing here: only Linux can signal a child when its parent dies.
func EndWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }
