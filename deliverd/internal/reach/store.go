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
		folder.Path = fromStored(root, folder.GetPath())
	}
	access.Project = fromStored(root, access.GetProject())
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
	stored := proto.CloneOf(access)
	for _, folder := range stored.GetFolders() {
		folder.Path = toStored(root, folder.GetPath())
	}
	stored.Project = toStored(root, stored.GetProject())
	tx.Changed(pb.ChangeKind_CHANGE_KIND_BOTS, botID)
	return tx.Exec(ctx, `INSERT OR REPLACE INTO reaches (bot_id, access) VALUES (?, ?)`, botID, sqlite.Proto{Message: stored})
}

// toStored makes a path within the data folder relative, since that folder can move.
func toStored(root layout.Root, path string) string {
	if relative, err := filepath.Rel(resolved(string(root)), path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func fromStored(root layout.Root, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(resolved(string(root)), path)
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
	return slices.ContainsFunc(Folders(access), func(folder *pb.Folder) bool {
		return !slices.ContainsFunc(Folders(other), func(wider *pb.Folder) bool {
			return runner.Holds(wider.GetPath(), folder.GetPath()) && (wider.GetWrite() || !folder.GetWrite())
		})
	})
}
