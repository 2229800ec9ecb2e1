package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"bellteam/deliverd"
	"bellteam/internal/daemon"
	"bellteam/internal/store/backup"
	"bellteam/internal/store/database"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/userfile"
	"bellteam/notifyd"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd"
	"bellteam/schedulerd"
)

const (
	// minSpace is about what the largest send needs, which is spooled and then stored.
	minSpace = 200 << 20
	// Below lowSpace there is a warning.
	lowSpace = 1 << 30
)

// databases has a row for each daemon that keeps one.
var databases = []struct {
	daemon     string
	migrations fs.FS
}{
	{daemon.Deliverd, deliverd.Migrations},
	{daemon.Roomd, roomd.Migrations},
	{daemon.Schedulerd, schedulerd.Migrations},
	{daemon.Notifyd, notifyd.Migrations},
}

// CheckDatabase says what is wrong with a daemon's database, or a copy of it under the same name.
func CheckDatabase(ctx context.Context, path string) error {
	for _, db := range databases {
		if filepath.Base(path) == db.daemon+".db" {
			return sqlite.Check(ctx, path, db.migrations)
		}
	}
	return nil
}

func checkDisk(_ context.Context, in *installation) []*pb.Finding {
	const subject = "disk"
	// Before the first start, what counts is the folder in which the root will be made.
	dir, err := userfile.NearestWritable(in.Root.Path("state"))
	if err != nil {
		fix := fmt.Sprintf("Make it a folder that user %d can write to, or choose another with --root.", os.Getuid())
		return []*pb.Finding{broken(subject, fmt.Sprintf("Cannot write to %s: %v.", dir, err), fix)}
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return []*pb.Finding{broken(subject, fmt.Sprintf("Cannot measure %s: %v.", dir, err), "Check that its disk is mounted.")}
	}
	free := disk.Bavail * uint64(disk.Bsize)
	detail := fmt.Sprintf("%s free for %s.", humanize.IBytes(free), in.Root)
	const fix = "Free some space: messages are refused while the disk is full."
	switch {
	case free < minSpace:
		return []*pb.Finding{broken(subject, detail, fix)}
	case free < lowSpace:
		return []*pb.Finding{warning(subject, detail, fix)}
	}
	return []*pb.Finding{ok(subject, "%s", detail)}
}

func checkDatabases(ctx context.Context, in *installation) (findings []*pb.Finding) {
	for _, db := range databases {
		path := in.Root.Database(db.daemon)
		subject := filepath.Base(path)
		err := database.Verify(ctx, in.Root, db.daemon)
		if !database.IsDamage(err) {
			err = sqlite.Check(ctx, path, db.migrations)
		}
		var finding *pb.Finding
		switch {
		case err == nil:
			finding = ok(subject, "Sound.")
		case errors.Is(err, fs.ErrNotExist):
			finding = ok(subject, "Made at the first start.")
		case errors.Is(err, fs.ErrPermission):
			finding = broken(subject, err.Error()+".", "Run BellTeam and its doctor as the user who owns the data folder.")
		case errors.Is(err, sqlite.ErrNewer):
			finding = broken(subject, "A newer BellTeam wrote it.", "Install that version again.")
		default:
			finding = broken(subject, fmt.Sprintf("Damaged: %v.", err), howToRecover(ctx, in.Root, db.daemon))
		}
		findings = append(findings, finding)
	}
	return findings
}

// RefuseDamage fails, and says how to recover, if a database is missing or empty or cannot be opened as one.
// It does not read them whole.
func RefuseDamage(ctx context.Context, root layout.Root) error {
	for _, db := range databases {
		if err := database.Verify(ctx, root, db.daemon); database.IsDamage(err) {
			return fmt.Errorf("%s cannot start: %s is damaged: %w. %s",
				db.daemon, root.Database(db.daemon), err, howToRecover(ctx, root, db.daemon))
		}
	}
	return nil
}

func howToRecover(ctx context.Context, root layout.Root, daemon string) string {
	advice := fmt.Sprintf("There is no good backup in %s. Restore one from elsewhere with `bellteam restore`.", root.Backups())
	if good := backup.NewestGood(ctx, root, daemon, CheckDatabase); good != "" {
		advice = fmt.Sprintf("The newest good backup is %s. Stop BellTeam, move the data folder aside, "+
			"and give that file to `bellteam restore`.", good)
	}
	return advice + fmt.Sprintf(" Or, to go on without what was in it, move %s and its -wal file away and delete %s.",
		root.Database(daemon), database.Marker(root, daemon))
}
