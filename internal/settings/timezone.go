package settings

import (
	"strings"
	"time"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// DefaultTimeZone stands in for the owner's zone while that is not known.
const DefaultTimeZone = "Asia/Tokyo"

// OwnerZone names the owner's time zone. It reads the profile's file, so it works while deliverd is down.
func OwnerZone(root layout.Root) string {
	var profile struct {
		Timezone string `json:"timezone"`
	}
	_ = userfile.ReadJSON(root.Path("owner", "profile.json"), &profile) // deliverd reports a broken file.
	name := strings.TrimSpace(profile.Timezone)
	if _, err := time.LoadLocation(name); err != nil || name == "" || name == "Local" {
		return DefaultTimeZone
	}
	return name
}
