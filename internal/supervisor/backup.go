package supervisor

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/internal/settings"
	"bellteam/internal/store/backup"
	pb "bellteam/proto/bellteam/v1"
)

const backupTopic = "backup"

func (s *supervisor) newBackupKeeper(deliverd grpc.ClientConnInterface) *backup.Keeper {
	owners, notices := pb.NewOwnerServiceClient(deliverd), pb.NewNoticeServiceClient(deliverd)
	return backup.NewKeeper(&backup.Keeper{
		Folder: s.Root.Backups(), Nights: s.KeepBackups, Create: s.runBackup,
		Zone: func(ctx context.Context) *time.Location {
			found, _ := owners.GetOwner(ctx, &pb.GetOwnerRequest{OmitAvatar: true}) // A backup at another hour is better than none.
			zone, _ := time.LoadLocation(cmp.Or(found.GetOwner().GetDetails().GetTimezone(), settings.DefaultTimeZone))
			return cmp.Or(zone, time.UTC)
		},
		Report: func(ctx context.Context, problem *pb.Fault) {
			// Resolving first shows each failure anew, even if the owner has dismissed the one before.
			err := daemon.Notify(ctx, notices, backupTopic, nil)
			if problem != nil {
				err = daemon.Notify(ctx, notices, backupTopic, fault.Unavailable(problem.GetCode(), "%s", problem.GetMessage()))
			}
			if err != nil {
				slog.Warn("tell the owner how the backup went", "error", err)
			}
		},
	})
}

// runBackup runs `bellteam backup`. In a process of its own it gives all its memory back, and yields to the bots.
func (s *supervisor) runBackup(ctx context.Context, file string) error {
	complaints, stderr, err := os.Pipe()
	if err != nil {
		return err
	}
	defer complaints.Close()
	command := exec.Command(s.binary, "backup", "--root="+string(s.Root), "--home="+s.Home, file)
	command.Stderr = stderr
	process, err := s.reaper.start(command)
	if err = cmp.Or(err, stderr.Close()); err != nil {
		return err
	}
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, process.pid, 10) // It works at any priority.
	defer context.AfterFunc(ctx, func() { process.signal(syscall.SIGTERM) })()
	said, _ := io.ReadAll(complaints)
	<-process.exited
	warnings, cause, _ := strings.Cut("\n"+string(said), "\nbellteam: ")
	if warnings = strings.TrimSpace(warnings); warnings != "" {
		slog.Warn("the backup has warnings", "warnings", warnings)
	}
	if process.status.ExitStatus() != 0 {
		return errors.New(cmp.Or(strings.ToValidUTF8(strings.TrimSpace(cause), "?"), process.ending()))
	}
	return nil
}
