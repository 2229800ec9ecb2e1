package owner

import (
	"net/http"
	"strings"

	"bellteam/gateway/internal/route"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

// maxAudioBytes is the limit of OpenAI's API.
const maxAudioBytes = 25 << 20

func (a *api) voiceRoutes() []route.Route {
	voice := pb.NewVoiceServiceClient(a.Notifyd)
	transcribe := func(w http.ResponseWriter, r *http.Request) error {
		audio, err := httpio.ReadAll(r, maxAudioBytes)
		if err != nil {
			return err
		}
		mediaType := strings.ToValidUTF8(r.Header.Get("Content-Type"), "")
		heard, err := voice.Transcribe(r.Context(), &pb.TranscribeRequest{Audio: audio, MediaType: mediaType})
		if err != nil {
			return err
		}
		httpio.Reply(w, http.StatusOK, heard)
		return nil
	}
	return []route.Route{
		route.Raw("POST /api/transcriptions", transcribe).
			Doc("Turn speech into text. The body is the audio, of up to 25 MiB, and nothing is kept.").
			TakesMedia("audio/*").
			Returns(new(pb.TranscribeResponse)),
	}
}
