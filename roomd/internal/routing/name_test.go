package routing_test

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/routing"
)

// -rapid.seed=N tries other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestANameCountsOnlyWhereItStandsByItself(t *testing.T) {
	members := []*pb.Identity{
		{Id: "al", Name: "Al"}, {Id: "clerk", Name: "Mio", Position: "Clerk"}, {Id: "cook", Name: "Mio", Position: "Cook"},
		{Id: "aki", Name: "アキ"}, {Id: "tanaka", Name: "田中"}, {Id: "plus", Name: "C++"},
	}
	for text, want := range map[string]string{
		"Also, all is well":       "",
		"Also, ask AL.":           "al",
		"Al's idea, Mio?":         "al",
		"mio cook, dinner?":       "cook",
		"Mio, dinner?":            "clerk",
		"Ｍｉｏさん、どう？":               "clerk",
		"ｱｷはどう思う":                 "aki",
		"アキレス腱とアキー":               "",
		"明日田中部長に":                 "tanaka",
		"@Mio, write to al@a.org": "",
		"＠アキ":                     "",
		"(c++)":                   "plus",
	} {
		if got := routing.Named(text, members).GetId(); got != want {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

func TestTheFirstNameWinsWhateverTheOrderOfTheMembers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Few letters, so that names are often parts of each other.
		names := rapid.SliceOfNDistinct(rapid.StringMatching(`[ab]{1,3}|[アキ]{1,3}`), 1, 6, rapid.ID).Draw(t, "names")
		var members []*pb.Identity
		for _, name := range rapid.Permutation(names).Draw(t, "members") {
			members = append(members, &pb.Identity{Id: name, Name: name})
		}
		separator := rapid.SampledFrom([]string{" ", "、", "と", ",\n"}).Draw(t, "separator")
		text := strings.ToUpper("@" + names[len(names)-1] + separator + strings.Join(names, separator))
		if got := routing.Named(text, members).GetId(); got != names[0] {
			t.Errorf("%q names %q, want %q", text, got, names[0])
		}
	})
}
