package routing

import (
	"strings"
	"testing"

	pb "bellteam/proto/bellteam/v1"
)

func postSaying(text string) *pb.Item {
	return &pb.Item{Message: text, Sender: &pb.Identity{Id: "bot-self"}, Post: &pb.Post{Room: &pb.RoomSnapshot{
		Owner: &pb.Identity{Id: "user", Name: "Aki Sato"},
		Members: []*pb.Identity{
			{Id: "bot-self", Name: "Self"}, {Id: "mio", Name: "Mio"}, {Id: "sato", Name: "Sato"}, {Id: "yui", Name: "ユイ"},
			{Id: "clerk", Name: "Ren", Position: "Clerk"}, {Id: "cook", Name: "Ren", Position: "Cook"},
		},
	}}}
}

func TestWhoIsMentioned(t *testing.T) {
	for text, want := range map[string]string{
		"@Mio, and @mio again":                      "mio",
		"(＠ＭＩＯ) @owner.":                            "mio user",
		"**@Aki Sato** look":                        "user",
		"確認お願い@ユイさん":                                "yui",
		"@Mio.aki-sato, @ユイ.owner. @aki-sato":       "mio yui user",
		"@Mio.someone @Sato.aki-satoh":              "",
		"@Ren Cook":                                 "cook",
		"@Ren, both of you":                         "clerk cook",
		"an odd ` and @Mio":                         "mio",
		"`a` @Mio `b`":                              "mio",
		"`a\n\n@Mio b`":                             "mio",
		"- item\n\n    @Mio goes on":                "mio",
		"```\r\n@Sato\r\n```\r\n@Mio":               "mio",
		"@Self @Nobody @ @Mion @ユイカ":                "",
		"aki@mio.example, a.b@Mio, 田中@mio.example":  "",
		"https://social.example/@mio @mio/package":  "",
		"`@Mio` ``a ` @Sato`` \\@Mio":               "",
		"````md\n```\n@Mio\n```\n````":              "",
		"> ~~~\n> @Mio":                             "",
		"code:\n\n    @Mio\n\tdef f():\n    @owner": "",
	} {
		if got := strings.Join(Mentioned(postSaying(text)), " "); got != want {
			t.Errorf("%q mentions %q, want %q", text, got, want)
		}
	}
}

func TestJevReadsNoPartOfAMention(t *testing.T) {
	if got := withoutMentions(postSaying("@Aki Sato, @Ren Cook: is Mio in?")); got != "@…, @…: is Mio in?" {
		t.Errorf("Jev reads %q", got)
	}
}

func TestAMentionedMemberCountsAsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"@Ren can you check?":     "clerk",
		"@Ren Cook: is Mio in?":   "cook",
		"Mio, is @Ren in?":        "mio",
		"@Aki Sato, is Mio in?":   "mio",
		"@Aki Sato, @mio.owner?":  "mio",
		"@owner `@Mio` a@mio.org": "",
	} {
		if got := firstNamed(postSaying(text)).GetId(); got != want {
			t.Errorf("%q chose %q, want %q", text, got, want)
		}
	}
}
