// Package voice turns speech into text, through a service that has OpenAI's transcription API.
package voice

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"time"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/settings"
	"bellteam/notifyd/internal/outside"
	pb "bellteam/proto/bellteam/v1"
)

// CodeOff is no failure: the owner has not switched transcription on.
const CodeOff = "TRANSCRIPTION_OFF"

const (
	codeFailed       = "TRANSCRIPTION_FAILED"
	codeAudioInvalid = "AUDIO_INVALID"
	defaultModel     = "whisper-1"
	// timeout allows for a home server, which may take about as long as the speech did.
	timeout       = 10 * time.Minute
	maxReplyBytes = 1 << 20
	maxReason     = 300
)

// extensions are by media subtype. OpenAI tells the format from the file's name.
var extensions = map[string]string{
	"flac": "flac", "m4a": "m4a", "mp3": "mp3", "mp4": "mp4", "mpeg": "mp3", "ogg": "ogg", "wav": "wav", "wave": "wav", "webm": "webm",
}

// Service serves VoiceService.
type Service struct {
	Settings  settings.File
	Transport http.RoundTripper
}

func (s Service) Transcribe(ctx context.Context, request *pb.TranscribeRequest) (*pb.TranscribeResponse, error) {
	feature, err := s.Settings.Get(settings.Transcription)
	if err = cmp.Or(err, feature.Problem); err != nil {
		return nil, err
	}
	if !feature.Enabled {
		return nil, fault.Conflict(CodeOff, "Transcription is off. Give its URL under Settings → Optional features.")
	}
	post, err := newRequest(ctx, feature.Values, request)
	if err != nil {
		return nil, err
	}
	client := outside.NewClient(s.Transport)
	client.Timeout = timeout
	response, err := client.Do(post)
	if err != nil {
		return nil, unreachable(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, unreachable(err)
	}
	words, err := readReply(response.StatusCode, reply, feature.Values["apiKey"])
	return &pb.TranscribeResponse{Text: words}, err
}

func unreachable(err error) error {
	return fault.Upstream("TRANSCRIPTION_UNREACHABLE", "The transcription service cannot be reached: %v.", outside.Cause(err))
}

func newRequest(ctx context.Context, values map[string]string, speech *pb.TranscribeRequest) (*http.Request, error) {
	mediaType, _, _ := mime.ParseMediaType(speech.GetMediaType())
	_, subtype, _ := strings.Cut(mediaType, "/")
	extension := extensions[strings.TrimPrefix(subtype, "x-")]
	if extension == "" {
		return nil, fault.Invalid(codeAudioInvalid, "The audio's type must be audio/wav, ogg, webm, mpeg, mp4, m4a or flac.")
	}
	if len(speech.GetAudio()) == 0 {
		return nil, fault.Invalid(codeAudioInvalid, "The audio is empty.")
	}

	// Writes to a buffer do not fail.
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("model", cmp.Or(values["model"], defaultModel))
	_ = form.WriteField("response_format", "json")
	if language := values["language"]; language != "" {
		_ = form.WriteField("language", strings.ToLower(language))
	}
	file, _ := form.CreateFormFile("file", "speech."+extension)
	_, _ = file.Write(speech.GetAudio())
	_ = form.Close()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, values["url"], &body)
	if err != nil {
		return nil, err
	}
	complete(request.URL)
	request.Header.Set("Content-Type", form.FormDataContentType())
	if key := values["apiKey"]; key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	return request, nil
}

// complete makes the endpoint of a base URL, which is what most services publish.
func complete(address *url.URL) {
	if base := cmp.Or(strings.TrimRight(address.Path, "/"), "/v1"); strings.HasSuffix(base, "/v1") {
		address.Path = base + "/audio/transcriptions"
	}
}

// tidy takes out what whisper.cpp adds: a mark for silence, and a line end after each segment, the last one too.
// A segment brings its own space where the language has one, and may end within a word.
func tidy(transcript string) string {
	if strings.HasSuffix(transcript, "\n") {
		transcript = strings.ReplaceAll(transcript, "\n", "")
	}
	return text.OneLine(strings.ReplaceAll(transcript, "[BLANK_AUDIO]", ""))
}

// readReply goes by the body as well as the status, since whisper.cpp can answer an error with 200.
func readReply(status int, reply []byte, key string) (string, error) {
	var answer struct {
		Text *string `json:"text"`
		// Error is a string from whisper.cpp, and an object from OpenAI.
		Error any `json:"error"`
	}
	_ = json.Unmarshal(reply, &answer) // What is not JSON has no text.
	if status == http.StatusOK && answer.Text != nil {
		words := tidy(*answer.Text)
		if words == "" {
			return "", fault.Invalid("NO_SPEECH", "No speech was heard in the recording.")
		}
		return words, nil
	}

	reason, _ := answer.Error.(string)
	if object, ok := answer.Error.(map[string]any); ok {
		reason, _ = object["message"].(string)
	}
	switch {
	case status == http.StatusUnauthorized: // OpenAI's own words quote a part of the key.
		reason = "it does not accept the API key"
	case status == http.StatusNotFound && reason == "":
		reason = "the URL's path is wrong. It is /inference for whisper.cpp, and /v1/audio/transcriptions for most others"
	case strings.HasPrefix(reason, "failed to read audio"), string(reply) == "Invalid request":
		reason = "it cannot read this audio. Start whisper.cpp's server with --convert"
	case reason == "":
		reason = "its answer is no transcript"
	case key != "":
		reason = strings.ReplaceAll(reason, key, "***")
	}
	reason = text.Cut(strings.TrimRight(text.OneLine(reason), "."), maxReason)
	return "", fault.Upstream(codeFailed, "The transcription service failed (HTTP %d): %s.", status, reason)
}
