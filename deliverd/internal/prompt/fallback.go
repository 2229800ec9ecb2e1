package prompt

import pb "bellteam/proto/bellteam/v1"

// CutOffNote labels a message that is given again because its turn did not finish.
const CutOffNote = "This is not new: a usage limit or an outage cut off your turn on it. Carry on, and repeat nothing that is done."

// CatchUp tells a conversation what was said while its bot ran on another CLI or model.
func CatchUp(said []*pb.Item) string {
	return "<bellteam-context>\nSince your last turn here you have run on another model, which took over any turn that was cut off. " +
		"list_room_messages has what was said in rooms. The chat of that time follows, as a memory: do not act on it again.\n\n" +
		Recap(said) + "</bellteam-context>"
}
