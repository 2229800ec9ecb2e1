//go:build !linux

package testenv

// Isolate does nothing here: only Linux has network namespaces.
func Isolate() {}
