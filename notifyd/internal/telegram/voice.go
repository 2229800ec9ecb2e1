package telegram

import (
	"context"
	"fmt"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/notifyd/internal/voice"
	pb "bellteam/proto/bellteam/v1"
)

// maxHeard keeps the copy of a transcript within one message, whatever its characters.
const maxHeard = 1500

// transcribe puts a voice note's words in its place. If there are none to be had, the note stays a file.
// The outcome is saved, so that a repeat after a crash sends the same message.
func (s *session) transcribe(ctx context.Context, d *draft) error {
	if len(d.Files) != 1 || !d.Files[0].IsVoice {
		return nil
	}
	audio, err := s.download(ctx, d.Files[0])
	if err != nil {
		return err
	}
	heard, err := s.Voice.Transcribe(ctx, &pb.TranscribeRequest{Audio: audio, MediaType: "audio/ogg"})
	d.Files[0].IsVoice = false
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		d.Text, d.Files = joinTexts(d.Text, heard.GetText()), nil
		d.Remark = fmt.Sprintf(s.words.heard, text.Cut(heard.GetText(), maxHeard))
	case !fault.Is(err, voice.CodeOff):
		d.Remark = fmt.Sprintf(s.words.notHeard, fault.From(err).Message)
	}
	return s.store.rewrite(ctx, d)
}
