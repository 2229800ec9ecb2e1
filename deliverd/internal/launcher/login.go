package launcher

import (
	"bellteam/deliverd/internal/driver"
	pb "bellteam/proto/bellteam/v1"
)

// AuthenticatorFor signs a CLI in through the driver that would run it. Both drivers' seats share the login.
func (l *Launcher) AuthenticatorFor(harness string) driver.Authenticator {
	bot := &pb.Bot{Profile: &pb.BotProfile{Harness: harness, Permissions: pb.Permissions_PERMISSIONS_AUTO}}
	if chosen, ok := l.DriverFor(bot).(driver.Authenticator); ok {
		return chosen
	}
	return l.Direct.(driver.Authenticator)
}
