package settings

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/store/changelog"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

// HandEditEvery is how often the file is checked for a hand edit.
const HandEditEvery = 5 * time.Second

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

// Follow calls changed with "", and then with the id of each feature that changes, until ctx ends.
// deliverd's log says when to look at the file. It also looks by the clock, since deliverd may be down.
func (file File) Follow(ctx context.Context, deliverd grpc.ClientConnInterface, changed func(featureID string)) {
	var logged wait.Broadcast
	next, last := logged.Next(), file.Fingerprints()
	go changelog.FollowRemote(ctx, deliverd, nil, func(*pb.WatchResponse) error {
		logged.Wake()
		return nil
	}, pb.ChangeKind_CHANGE_KIND_SETTINGS)
	changed("")
	for {
		select {
		case <-ctx.Done():
			return
		case <-next:
		case <-time.After(HandEditEvery):
		}
		next = logged.Next()
		for id, now := range file.Fingerprints() {
			if now != last[id] {
				last[id] = now
				changed(id)
			}
		}
	}
}
