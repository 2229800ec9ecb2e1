package reach

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/runner"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// Load gives what the owner has decided for a bot. Without a decision, the bot is confined and has been given nothing.
func Load(ctx context.Context, db sqlite.Querier, root layout.Root, botID string) (*pb.BotAccess, error) {
	access := new(pb.BotAccess)
	err := db.QueryRowContext(ctx, `SELECT access FROM reaches WHERE bot_id = ?`, botID).Scan(sqlite.Proto{Message: access})
	if errors.Is(err, sql.ErrNoRows) {
		return &pb.BotAccess{Confined: true}, nil
	} else if err != nil {
		return nil, err
	}
	for _, folder := range access.GetFolders() {
		if !filepath.IsAbs(folder.GetPath()) {
			folder.Path = filepath.Join(resolved(string(root)), folder.GetPath())
		}
	}
	return access, nil
}

// Save stores, logs and announces a bot's access, whose folders have passed CheckFolder. Running code keeps the
// reach that it started with, so the caller sees to that, as roster.Service.ChangeAccess does.
func Save(ctx context.Context, tx *changelog.Tx, root layout.Root, botID string, access *pb.BotAccess) error {
	before, err := Load(ctx, tx, root, botID)
	if err != nil {
		return err
	}
	if err := record(ctx, tx, botID, before, access); err != nil {
		return err
	}
	stored, dataFolder := proto.CloneOf(access), resolved(string(root))
	for _, folder := range stored.GetFolders() {
		if relative, err := filepath.Rel(dataFolder, folder.GetPath()); err == nil && filepath.IsLocal(relative) {
			folder.Path = relative
		}
	}
	tx.Changed(pb.ChangeKind_CHANGE_KIND_BOTS, botID)
	return tx.Exec(ctx, `INSERT OR REPLACE INTO reaches (bot_id, access) VALUES (?, ?)`, botID, sqlite.Proto{Message: stored})
}

// Exceeds reports whether one access allows anything that another does not.
func Exceeds(access, other *pb.BotAccess) bool {
	switch {
	case !other.GetConfined():
		return false
	case !access.GetConfined(),
		access.GetWritesSharedTools() && !other.GetWritesSharedTools(),
		access.GetUnixSockets() && !other.GetUnixSockets():
		return true
	}
	return slices.ContainsFunc(access.GetFolders(), func(folder *pb.Folder) bool {
		return !slices.ContainsFunc(other.GetFolders(), func(wider *pb.Folder) bool {
			return runner.Holds(wider.GetPath(), folder.GetPath()) && (wider.GetWrite() || !folder.GetWrite())
		})
	})
}
