package aiterm

import (
	"strings"

	pb "bellteam/proto/bellteam/v1"
)

// maxTyped leaves room under Aiterm's 65,536 bytes for the lines that it adds.
const maxTyped = 60_000

// typed gives what is typed for an input.
//
// Its first line is ordinary words to a CLI, so a / or ! that follows is no command. To a shell it
// opens a here-document that never ends. So if the CLI dies between Aiterm's look at it and the paste, the
// shell that it leaves behind runs none of the message.
func (s *seat) typed(input *pb.Input, token string) (string, error) {
	opening, body := "Via BellTeam <<'"+token+"'\n", input.GetText()
	if input.GetContext() != "" {
		body = input.GetContext() + "\n\n" + body
	}
	if len(body)+len(strings.Join(input.GetImagePaths(), "\n")) <= maxTyped {
		return opening + body, nil
	}
	path, err := s.give(token+".txt", body, 0o600)
	return opening + "This message is too long to type. Read all of this file, and treat its content as the message: " + path, err
}
