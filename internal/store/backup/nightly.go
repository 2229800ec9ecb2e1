package backup

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// nightlyHour is after the nightly restart of the bots.
	nightlyHour = 4
	// maxSleep bounds a sleep, so that a new time zone, a set clock or a suspended machine is noticed.
	maxSleep = time.Hour
	// keptManual is how many of those that the owner asks for are kept. They push out no nightly one.
	keptManual = 7

	stampFormat = "20060102-150405Z"
	extension   = ".tar.gz"
)

// Keeper makes the server's own backups, and serves BackupService.
type Keeper struct {
	// Folder holds the archives, and Nights is how many nightly ones it keeps. Zero makes none.
	Folder string
	Nights int
	Create func(ctx context.Context, file string) error
	// Zone gives the owner's time zone.
	Zone func(context.Context) *time.Location
	// Report hears how each backup has ended, with nil for one that succeeded.
	Report func(context.Context, *pb.Fault)

	wanted chan struct{}

	mu      sync.Mutex // Guards the rest.
	running bool
	problem *pb.Fault
}

// NewKeeper readies a keeper whose exported fields are set.
func NewKeeper(k *Keeper) *Keeper {
	k.wanted = make(chan struct{}, 1)
	return k
}

// Run makes a backup at 04:00 each night, and whenever the owner asks, until ctx ends. A night that
// the server has missed is made up for within an hour of its start.
func (k *Keeper) Run(ctx context.Context) error {
	var tried time.Time
	// The first sleep asks for no zone, which deliverd could not give yet.
	for sleep := maxSleep; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-k.wanted:
			k.make(ctx, pb.BackupKind_BACKUP_KIND_MANUAL, keptManual)
			continue
		case <-time.After(sleep):
		}
		if k.Nights == 0 {
			continue
		}
		due := lastDue(time.Now().In(k.Zone(ctx)))
		made := slices.ContainsFunc(list(k.Folder), func(b *pb.Backup) bool {
			at := b.GetAt().AsTime()
			return b.GetKind() == pb.BackupKind_BACKUP_KIND_NIGHTLY && !at.Before(due) && !at.After(time.Now())
		})
		if !made && !tried.Equal(due) {
			tried = due
			k.make(ctx, pb.BackupKind_BACKUP_KIND_NIGHTLY, k.Nights)
		}
		sleep = min(time.Until(due.AddDate(0, 0, 1)), maxSleep)
	}
}

func lastDue(now time.Time) time.Time {
	due := time.Date(now.Year(), now.Month(), now.Day(), nightlyHour, 0, 0, 0, now.Location())
	if due.After(now) {
		return due.AddDate(0, 0, -1)
	}
	return due
}

func (k *Keeper) make(ctx context.Context, kind pb.BackupKind, keep int) {
	k.mu.Lock()
	k.running = true
	k.mu.Unlock()
	var problem *pb.Fault
	if err := k.rotate(ctx, kind, keep); ctx.Err() != nil {
		return
	} else if err != nil {
		slog.Error("the backup has failed", "error", err)
		problem = fault.Unavailable("BACKUP_FAILED", "The backup has failed: %v. The earlier ones are kept.", err).Proto()
	}
	k.Report(ctx, problem)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running, k.problem = false, problem
}

// rotate removes old backups only once the new one is whole.
func (k *Keeper) rotate(ctx context.Context, kind pb.BackupKind, keep int) error {
	if err := os.MkdirAll(k.Folder, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(k.Folder)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), scratchPrefix) && time.Since(info.ModTime()) > 12*time.Hour {
			_ = os.RemoveAll(filepath.Join(k.Folder, entry.Name())) // A crash has left it.
		}
	}
	name := wire.Name(kind) + "-" + time.Now().UTC().Format(stampFormat) + extension
	if err := k.Create(ctx, filepath.Join(k.Folder, name)); err != nil {
		return err
	}
	slog.Info("made a backup", "name", name)
	others := slices.DeleteFunc(list(k.Folder), func(b *pb.Backup) bool { return b.GetKind() != kind || b.GetName() == name })
	for _, old := range others[min(keep-1, len(others)):] {
		if err := os.Remove(filepath.Join(k.Folder, old.GetName())); err != nil {
			slog.Warn("remove an old backup", "error", err)
		}
	}
	return nil
}

// list gives the backups that a keeper has made, newest first. Other files in the folder are the owner's.
func list(folder string) (backups []*pb.Backup) {
	entries, _ := os.ReadDir(folder) // The next backup reports a folder that cannot be used.
	for _, entry := range entries {
		prefix, stamp, _ := strings.Cut(entry.Name(), "-")
		at, nameErr := time.Parse(stampFormat+extension, stamp)
		info, statErr := entry.Info()
		kind := wire.Parse[pb.BackupKind](prefix)
		if nameErr == nil && statErr == nil && kind != pb.BackupKind_BACKUP_KIND_UNSPECIFIED {
			backups = append(backups, &pb.Backup{Name: entry.Name(), Kind: kind, At: timestamppb.New(at), Bytes: info.Size()})
		}
	}
	slices.SortFunc(backups, func(a, b *pb.Backup) int { return b.GetAt().AsTime().Compare(a.GetAt().AsTime()) })
	// Those that were made while the clock ran ahead go last, or they would stay the newest and push out the others.
	tomorrow := time.Now().AddDate(0, 0, 1)
	ahead := max(0, slices.IndexFunc(backups, func(b *pb.Backup) bool { return b.GetAt().AsTime().Before(tomorrow) }))
	return slices.Concat(backups[ahead:], backups[:ahead])
}

// ListBackups gives the backups, and how the last one went.
func (k *Keeper) ListBackups(context.Context, *pb.ListBackupsRequest) (*pb.ListBackupsResponse, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return &pb.ListBackupsResponse{
		Backups: list(k.Folder),
		Folder:  k.Folder,
		Nights:  int32(k.Nights),
		Running: k.running,
		Problem: k.problem,
	}, nil
}

// StartBackup begins one, unless one is under way.
func (k *Keeper) StartBackup(context.Context, *pb.StartBackupRequest) (*pb.StartBackupResponse, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.running && len(k.wanted) == 0 {
		k.running = true
		k.wanted <- struct{}{}
	}
	return &pb.StartBackupResponse{}, nil
}
