package bellman

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/joincode"
	"bellteam/internal/fault"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/manifest"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/room"
)

func expand(text []byte) (*gp.Manifest, error) {
	given := new(gp.Manifest)
	if err := wire.FromJSON(&pb.Json{Text: text}, given); err != nil {
		return nil, err
	}
	return manifest.Expand(given, nil)
}

// A manifest is refused with a code, or gives rules that can be shown, joined under, and given again as they are.
func FuzzManifest(f *testing.F) {
	for _, seed := range []string{
		`{"room":" Desk ","preset":"social","heartbeat":"2h","housekeeping":{"quiet_after":"1d","repeat_after":"5m"}}`,
		`{"room":"Desk","mode":"pair","default_role":"a_1","creator_role":"b","heartbeat_on":"30s",
			"roles":{"a_1":{"can":["send"],"report":"progress"},"b":{"can":["send","invite"],"reports":false,"description":"猫"}}}`,
		`{"room":"Desk","mode":"swarm","default_role":"a","creator_role":"a","heartbeat":"1h",
			"roles":{"a":{"can":["send"],"heartbeat_on":true},"h":{"can":["send"]}},"host":{"role":"h","model":"haiku"}}`,
		`{"room":"Desk","mode":"pair","default_role":"a","creator_role":"a","roles":{"a":null}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := expand(text)
		if err != nil {
			if refusal, isFault := fault.As(err); !isFault {
				t.Fatalf("refused without a code: %v", err)
			} else if _, err := proto.Marshal(refusal.Proto()); err != nil {
				t.Fatalf("the refusal cannot be sent: %v", err)
			}
			return
		}
		rules := &room.Room{Kind: room.KindGuest, CreatorAccountID: "creator", Manifest: m}
		for _, role := range rules.GuestRoles() {
			if code := "BELL-2222-22-" + joincode.Tidy(role); !joincode.IsWellFormed(code) {
				t.Fatalf("the role %q gives the code %q", role, code)
			}
			if _, err := proto.Marshal(showRules(rules, new(member.Member), "creator", role)); err != nil {
				t.Fatalf("the rules cannot be sent: %v", err)
			}
		}
		m.Preset = ""
		if again, err := expand(wire.Marshal(m)); err != nil || !proto.Equal(again, m) {
			t.Fatalf("expanded to %v, which is read as %v, %v", m, again, err)
		}
	})
}
