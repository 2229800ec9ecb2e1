package main

import (
	"cmp"
	"os"
	"strings"
	"time"
)

// machineZone names this machine's time zone, which Go only calls "Local". A zone with no IANA name counts as UTC.
func machineZone() string {
	linked, _ := os.Readlink("/etc/localtime")
	name := strings.TrimPrefix(cmp.Or(os.Getenv("TZ"), linked), ":")
	if _, inFolder, isFile := strings.Cut(name, "zoneinfo/"); isFile {
		name = inFolder
	}
	if _, err := time.LoadLocation(name); err != nil || name == "" || name == "Local" {
		return "UTC"
	}
	return name
}
