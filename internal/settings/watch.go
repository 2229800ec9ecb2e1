package settings

import (
	"context"
	"fmt"

	"google.golang.org/grpc"

	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// Fingerprints gives, by each feature's id, a text that changes when the result of Get does.
func (file File) Fingerprints() map[string]string {
	doc, unreadable := file.read()
	prints := map[string]string{}
	for _, f := range features {
		stored, err := doc.get(f)
		prints[f.id] = fmt.Sprint(stored, err, unreadable)
	}
	return prints
}

// Follow calls changed with the id of each feature that changes, until ctx ends. Each time that a
// watch begins it calls it with "", since anything may have changed before.
func Follow(ctx context.Context, deliverd grpc.ClientConnInterface, changed func(featureID string)) {
	changelog.FollowRemote(ctx, deliverd, nil, func(seen *pb.WatchResponse) error {
		changed(seen.GetChange().GetChanged().GetId())
		return nil
	}, pb.ChangeKind_CHANGE_KIND_SETTINGS)
}
