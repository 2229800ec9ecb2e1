package bot

import (
	"context"

	"bellteam/deliverd/internal/accesslog"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// leastPermissions are those of a bot that the database does not know. Its row may have been lost, and
	// with it the owner's choice.
	leastPermissions = "ask"
	// serversPermissions is stored for an imported bot, which follows the server's default.
	serversPermissions = "default"
)

func (s *Store) parsePermissions(stored string) pb.Permissions {
	if stored == serversPermissions {
		return s.DefaultPermissions
	}
	return wire.Parse[pb.Permissions](stored)
}

// HasToAsk reports whether a bot needs the owner's permission. Unlike Get, it can be used in a transaction.
func (s *Store) HasToAsk(ctx context.Context, db sqlite.Querier, id string) (bool, error) {
	permissions, err := sqlite.One[string](ctx, db,
		`SELECT coalesce((SELECT permissions FROM bots WHERE id = ?), ?)`, id, leastPermissions)
	return s.parsePermissions(permissions) != pb.Permissions_PERMISSIONS_AUTO, err
}

// SetPermissions saves whether a bot has to ask. The caller announces the change.
func SetPermissions(ctx context.Context, tx *changelog.Tx, id string, permissions pb.Permissions) error {
	isAuto := permissions == pb.Permissions_PERMISSIONS_AUTO
	wasAuto, err := sqlite.One[bool](ctx, tx, `SELECT EXISTS (SELECT 1 FROM bots WHERE id = ? AND permissions = 'auto')`, id)
	if err == nil && isAuto != wasAuto {
		err = accesslog.Record(ctx, tx, &pb.AccessChange{Right: pb.Right_RIGHT_AUTO, Granted: isAuto, BotId: id})
	}
	if err != nil {
		return err
	}
	return tx.Exec(ctx, `INSERT INTO bots (id, permissions) VALUES (?1, ?2)
		ON CONFLICT (id) DO UPDATE SET permissions = ?2`, id, wire.Name(permissions))
}

func (s *Store) setPermissions(ctx context.Context, id string, permissions pb.Permissions) error {
	return s.Log.Write(ctx, func(tx *changelog.Tx) error { return SetPermissions(ctx, tx, id, permissions) })
}

// SetGrants saves and announces what the owner grants a bot.
func (s *Store) SetGrants(ctx context.Context, tx *changelog.Tx, id string, grants *pb.Grants) error {
	tx.Changed(ChangeKind, id)
	return tx.Exec(ctx, `INSERT INTO bots (id, permissions, edits_user_rules) VALUES (?1, ?2, ?3)
		ON CONFLICT (id) DO UPDATE SET edits_user_rules = ?3`, id, leastPermissions, grants.GetUserRules())
}
