package delivery

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"
)

func TestRestartsOnceANightAtThreeInTheOwnersZone(t *testing.T) {
	// The fake clock starts at 2000-01-01 00:00 UTC.
	for zone, want := range map[string][]string{
		"Asia/Tokyo":       {"01-01 18:00", "01-02 18:00"},
		"America/New_York": {"01-01 08:00", "01-02 08:00"},
		"Asia/Kathmandu":   {"01-01 21:15", "01-02 21:15"},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 48*time.Hour)
			defer cancel()
			var got []string
			location, _ := time.LoadLocation(zone)
			eachNight(ctx, func() *time.Location { return location }, func(_ context.Context, turns int) error {
				if turns != 20 {
					t.Errorf("asked for conversations of %d turns, want 20", turns)
				}
				got = append(got, time.Now().UTC().Format("01-02 15:04"))
				return nil
			})
			if !slices.Equal(got, want) {
				t.Errorf("zone %q: restarted at %v UTC, want %v", zone, got, want)
			}
		})
	}
}
