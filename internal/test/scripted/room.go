package scripted

import (
	"encoding/json"
	"regexp"
)

// roomTag finds the id of a room's post, and whether BellTeam tells the bot not to answer it.
var roomTag = regexp.MustCompile(`message_id="([^"]+)" note="You are (not )?to answer`)

// lastPost gives what the newest message's tag says, if that message is a room's post.
func (r *Request) lastPost() (id string, listens bool) {
	messages := bellteamMessage.FindAllString(r.Input, -1)
	if len(messages) == 0 {
		return "", false
	}
	if match := roomTag.FindStringSubmatch(messages[len(messages)-1]); match != nil {
		return match[1], match[2] != ""
	}
	return "", false
}

// responding is a call of respond_to_room, and then the turn's last words.
func responding(arguments object, lastWords string) []step {
	encoded, _ := json.Marshal(arguments) // Strings only.
	return append([]step{{verb: tool, text: "respond_to_room", args: encoded}}, saying(lastWords)...)
}
