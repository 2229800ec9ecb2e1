package merge

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"pgregory.net/rapid"

	"bellteam/internal/fault"
	"bellteam/internal/test/expect"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

func TestASaveKeepsWhatOthersHaveChangedSinceItsBase(t *testing.T) {
	profile := func(json string) *pb.RoomProfile {
		p := new(pb.RoomProfile)
		expect.NoError(t, wire.FromJSON(&pb.Json{Text: []byte(json)}, p))
		return p
	}
	for name, c := range map[string]struct {
		base, current, mine, want, refusal string
		overrule                           bool
	}{
		"untouched": {base: `{"name":"a"}`, current: `{"name":"b"}`, mine: `{"name":"a"}`, want: `{"name":"b"}`},
		"cleared":   {base: `{"purpose":"a"}`, current: `{}`, mine: `{"purpose":"a"}`, want: `{}`},
		"no base":   {base: `{}`, current: `{"name":"b"}`, mine: `{"name":"c"}`, want: `{"name":"c"}`},
		"a repeat":  {base: `{"name":"a"}`, current: `{"name":"b"}`, mine: `{"name":"b"}`, want: `{"name":"b"}`},
		"a list": {
			base: `{"memberIds":["a","b","c"]}`, current: `{"memberIds":["a","c","x"]}`, mine: `{"memberIds":["b","c","y"]}`,
			want: `{"memberIds":["c","y","x"]}`,
		},
		"lines":       {base: `{"purpose":"a"}`, current: `{"purpose":"a\nx"}`, mine: `{"purpose":"a\ny"}`, want: `{"purpose":"a\nx\ny"}`},
		"lines again": {base: `{"purpose":"a"}`, current: `{"purpose":"a\nx\ny"}`, mine: `{"purpose":"a\ny"}`, want: `{"purpose":"a\nx\ny"}`},
		"a conflict":  {base: `{"name":"a"}`, current: `{"name":"b"}`, mine: `{"name":"c"}`, refusal: "“b” in its name"},
		"overruled": {
			base: `{"purpose":"a\nb"}`, current: `{"purpose":"x\nb\nz"}`, mine: `{"purpose":"y\nb"}`, overrule: true,
			want: `{"purpose":"y\nb\nz"}`,
		},
		"a misspelt key": {base: `{"nam":"a"}`, current: `{}`, mine: `{}`, refusal: `"nam" is not a field`},
		"no object":      {base: `3`, current: `{}`, mine: `{}`, refusal: "base must be an object"},
	} {
		mine := profile(c.mine)
		err := Rebase(mine, profile(c.current), &pb.EditBase{Base: &pb.Json{Text: []byte(c.base)}, Overrule: c.overrule}, nil)
		if c.refusal != "" && (err == nil || !strings.Contains(fault.From(err).Message, c.refusal)) {
			t.Errorf("%s: got %v, want %q", name, err, c.refusal)
		} else if c.refusal == "" && (err != nil || !proto.Equal(mine, profile(c.want))) {
			t.Errorf("%s: got %v (%v), want %s", name, mine, err, c.want)
		}
	}

	unsent := &pb.EditBase{Base: &pb.Json{Text: []byte(`{"name":"a"}`)}}
	expect.NoError(t, Rebase(profile(`{}`), profile(`{"name":"b"}`), unsent, &fieldmaskpb.FieldMask{Paths: []string{"purpose"}}))
}

func TestAMergedListHasEachSidesChanges(t *testing.T) {
	list := rapid.Map(rapid.SliceOfDistinct(rapid.StringMatching(`[a-e]`), rapid.ID), func(ids []string) *pb.RoomProfile {
		return &pb.RoomProfile{MemberIds: ids}
	})
	rapid.Check(t, func(t *rapid.T) {
		base, current, mine := list.Draw(t, "base"), list.Draw(t, "current"), list.Draw(t, "mine")
		merged := proto.CloneOf(mine)
		if err := Fields(merged, current, base, false, "member_ids"); err != nil {
			t.Fatal(err)
		}
		for _, id := range "abcde" {
			in := func(p *pb.RoomProfile) int { return strings.Count(strings.Join(p.GetMemberIds(), ""), string(id)) }
			want := in(mine)
			if want == in(base) {
				want = in(current)
			}
			if in(merged) != want {
				t.Fatalf("the result is %v", merged)
			}
		}
	})
}
