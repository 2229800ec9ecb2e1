// Package frametest fuzzes an adapter's reading of what its CLI prints.
package frametest

import (
	"io"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// Delivery is the id of the one delivery that the CLI has been sent.
const Delivery = "d1"

// Fuzz checks that, whatever a CLI prints, each event can be saved, turns begin and end alternately, and the
// delivery ends once at most. A seed is a CLI's whole output. open gives the adapter's handler of lines.
func Fuzz(f *testing.F, open func(*harness.Host, *harness.Conn) func(line []byte), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed + "\n")
	}
	f.Fuzz(func(t *testing.T, output string) {
		running, ends := false, 0
		var asked []string
		turns := harness.NewTurns(func(event *pb.SeatEvent) {
			if _, err := protojson.Marshal(event); err != nil {
				t.Errorf("%v cannot be saved: %v", event, err)
			}
			if started, ended := event.GetTurnStarted() != nil, event.GetTurnEnded() != nil; started && running {
				t.Error("a turn began inside another")
			} else if started || ended {
				running = started
			}
			if ends += len(event.GetTurnEnded().GetDeliveryIds()); ends > 1 {
				t.Error("the delivery ended twice")
			}
			if request := event.GetPermissionAsked(); request != nil {
				asked = append(asked, request.GetId())
			}
		}, true)
		turns.Expect(Delivery)
		conn := harness.NewConn(struct {
			io.Reader
			io.Writer
		}{strings.NewReader(output), io.Discard})
		conn.Read(open(&harness.Host{Turns: turns, Show: func(string) {}}, conn))
		for i, id := range asked {
			turns.Decide(id, i%2 == 0, "")
		}
	})
}
