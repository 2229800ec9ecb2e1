package events

import pb "bellteam/proto/bellteam/v1"

// maxWriting bounds what is kept of one message. A stream that opens after that waits for the whole.
const maxWriting = 1 << 20

// writings has what each bot has written of its next message, by its id, for the streams that open in the middle of it.
// A text whose beginning the hub has missed, or any other part, is left out.
type writings map[string]*writing

type writing struct {
	text  []byte
	parts int32
}

// take notes a delta, and gives the event that passes it on.
func (all writings) take(delta *pb.Delta) *frame {
	botID := delta.GetBotId()
	if delta.GetEnded() {
		delete(all, botID)
		return newFrame("writing", "", &pb.Writing{BotId: botID})
	}
	if delta.GetPart() == 0 {
		all[botID] = new(writing)
	}
	if w := all[botID]; w != nil && w.parts == delta.GetPart() && len(w.text) < maxWriting {
		w.text = append(w.text, delta.GetText()...)
		w.parts++
	} else {
		delete(all, botID)
	}
	return newFrame("delta", "", delta)
}

func (all writings) frames() (frames []*frame) {
	for botID, w := range all {
		frames = append(frames, newFrame("writing", "", &pb.Writing{BotId: botID, Text: string(w.text), Parts: w.parts}))
	}
	return frames
}
