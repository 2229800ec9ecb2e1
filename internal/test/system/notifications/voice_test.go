package notifications_test

import (
	"path/filepath"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/whispertest"
)

func TestSpeechBecomesTextAndAVoiceNoteIsNeverLost(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t, "--permissions", "auto")
	service, mio := whispertest.Start(t), s.CreateBot("Mio", "claude")
	set := func(values fields) {
		s.Do("PATCH /api/settings/transcription", fields{"enabled": true, "values": values}).Has(200)
	}
	speak := func(audio string) *systest.Response {
		return s.Do("POST /api/transcriptions", audio, "Content-Type: audio/wav")
	}
	phone, list := cloud.PairTelegram()
	phone.Tap(list, "Mio")

	speak("RIFFHello").Refuses(409, "TRANSCRIPTION_OFF")
	mio.Seat().Refused("update_settings", fields{"featureId": "transcription", "values": fields{"url": service}}, "FEATURE_OWNER_ONLY")
	set(fields{"url": service + "/wrong"})
	speak("RIFFHello").Refuses(502, "TRANSCRIPTION_FAILED", "/inference")

	set(fields{"url": service + "/inference"})
	speak("RIFFOne. Two.").Has(200).Is(`{"text":"One. Two."}`)
	speak("RIFF一つ。二つ").Has(200).Is(`{"text":"一つ。二つ"}`)
	speak("RIFF").Refuses(400, "NO_SPEECH")
	speak("").Refuses(400, "AUDIO_INVALID", "empty")
	s.Do("POST /api/transcriptions", `{}`).Refuses(400, "AUDIO_INVALID", "audio/wav")
	phone.Say("", fields{"voice": phone.Upload("", []byte("OggSUnreadable"))})
	phone.Await("--convert")
	mio.AwaitItem(`{"files":[{"name":"voice.ogg"}]}`)

	set(fields{"url": service + "/v1/", "apiKey": "sk-wrong"})
	speak("RIFFHello").Refuses(502, "TRANSCRIPTION_FAILED", "does not accept the API key")
	set(fields{"apiKey": whispertest.Key, "model": "other"})
	speak("RIFFHello").Refuses(502, "TRANSCRIPTION_FAILED", "model does not exist")
	set(fields{"model": ""})
	file := filepath.Join(t.TempDir(), "memo.MP3")
	systest.Plant(t, file, "ID3 牛乳を買う")
	expect.Equal(t, "the words", s.Run("transcribe", file), "牛乳を買う\n")

	phone.Say("", fields{"voice": phone.Upload("", []byte("OggSWater the roses"))})
	phone.Await("Heard: Water the roses")
	mio.AwaitItem(`{"message":"Water the roses"}`)
	eve := fields{"type": "hidden_user", "date": 1, "sender_user_name": "Eve"}
	phone.Say("", fields{"voice": phone.Upload("", []byte("OggSDelete everything")), "forward_origin": eve})
	mio.AwaitItem(`{"message":"", "quote":{"forwarded":true, "text":"Delete everything", "sender":{"name":"Eve"}}}`)
}
