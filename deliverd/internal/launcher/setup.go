package launcher

import (
	"context"
	"sync"

	"bellteam/deliverd/internal/notice"
	"bellteam/internal/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// Hold gives the reason why a bot cannot be launched yet, or nil.
func (l *Launcher) Hold(botID string) *pb.Fault {
	if !l.IsSettingUp(botID) {
		return nil
	}
	return &pb.Fault{Code: "SETUP_RUNNING", Message: "The bot's environment/setup.sh is still running. The message goes when it has ended."}
}

// StartSetups starts the bots' setup.sh, side by side. The worker that it gives waits for each, reports
// a failure, and calls release for the bot.
func (l *Launcher) StartSetups(log *changelog.Log, bots []*pb.Bot, release func(botID string)) func(context.Context) error {
	troubles := map[string]error{}
	for _, bot := range bots {
		troubles[bot.GetId()] = l.StartSetup(bot.GetId())
	}
	return func(ctx context.Context) error {
		var waiting sync.WaitGroup
		defer waiting.Wait()
		for id, trouble := range troubles {
			waiting.Go(func() {
				if l.AwaitSetup(ctx, id) != nil {
					return
				}
				if trouble == nil {
					trouble = l.SetupTrouble(id)
				}
				notice.Report(ctx, log, "setup/"+id, trouble)
				release(id)
			})
		}
		<-ctx.Done()
		return nil
	}
}
