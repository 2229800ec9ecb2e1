package reach

import (
	"context"
	"slices"

	"bellteam/deliverd/internal/accesslog"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// A right is one thing that an access allows.
type right struct {
	kind   pb.Right
	folder string
}

func rightsOf(access *pb.BotAccess) (rights []right) {
	if !access.GetConfined() {
		rights = append(rights, right{kind: pb.Right_RIGHT_SERVER})
	}
	if access.GetWritesSharedTools() {
		rights = append(rights, right{kind: pb.Right_RIGHT_TOOLS})
	}
	if access.GetUnixSockets() {
		rights = append(rights, right{kind: pb.Right_RIGHT_SOCKETS})
	}
	for _, folder := range Folders(access) {
		rights = append(rights, right{pb.Right_RIGHT_READING, folder.GetPath()})
		if folder.GetWrite() {
			rights = append(rights, right{pb.Right_RIGHT_WRITING, folder.GetPath()})
		}
	}
	return rights
}

// record notes in the log of access changes each right that a bot gains or loses.
func record(ctx context.Context, tx *changelog.Tx, botID string, before, after *pb.BotAccess) error {
	had, has := rightsOf(before), rightsOf(after)
	all := slices.Concat(had, has)
	for i, r := range all {
		granted := slices.Contains(has, r)
		// The project may be among the folders too.
		if granted == slices.Contains(had, r) || slices.Contains(all[:i], r) {
			continue
		}
		if err := accesslog.Record(ctx, tx, &pb.AccessChange{Right: r.kind, Granted: granted, BotId: botID, Subject: r.folder}); err != nil {
			return err
		}
	}
	return nil
}
