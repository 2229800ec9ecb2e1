package notifications_test

import (
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestARevokedDeviceGetsNoMorePushes(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	laptop := cloud.Browser("laptop")
	for _, name := range []string{"lost", "stolen"} {
		token := "Authorization: Bearer " + s.CreateToken(name)
		s.Do("POST /api/notifications/browsers", cloud.Subscription(name), token).Has(200)
	}

	s.Run("token", "revoke", "lost")
	s.Get("/api/notifications/devices").Is(`{"devices":[{"name":"laptop"}, {"name":"stolen"}]}`)

	// This time notifyd cannot be told.
	stopped := s.SignalDaemon("notifyd", syscall.SIGSTOP)
	s.Run("token", "revoke", "stolen")
	_ = syscall.Kill(stopped.PID, syscall.SIGCONT) // The supervisor may have replaced it.
	s.Do("POST /api/notifications/test", nil).Has(200).Is(`{"devices":[{"name":"laptop"}]}`)
	laptop.Next()
	expect.Equal(t, "the pushes to revoked devices", len(cloud.Pushes("lost"))+len(cloud.Pushes("stolen")), 0)
}
