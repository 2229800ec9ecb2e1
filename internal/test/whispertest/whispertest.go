// Package whispertest stands in for transcription services. It follows the source of whisper.cpp's server at
// /inference, and OpenAI's documentation at /v1/audio/transcriptions. It hears the text after a file's first four bytes.
package whispertest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"
)

// Key is the API key that OpenAI's side accepts.
const Key = "sk-stand-in-for-transcription"

type object = map[string]any

// Start listens until the test ends, and gives its address.
func Start(tb testing.TB) string {
	tb.Helper()
	routes := http.NewServeMux()
	routes.HandleFunc("POST /inference", serveWhisper)
	routes.HandleFunc("POST /v1/audio/transcriptions", serveOpenAI)
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "File Not Found ("+r.URL.Path+")", http.StatusNotFound)
	})
	server := httptest.NewServer(routes)
	tb.Cleanup(server.Close)
	return server.URL
}

func upload(r *http.Request) (name, content string) {
	file, header, err := r.FormFile("file")
	if err != nil {
		return "", ""
	}
	defer file.Close()
	data, _ := io.ReadAll(file)
	return header.Filename, string(data)
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// segments ends a line after each sentence.
var segments = strings.NewReplacer(". ", ".\n ", "。", "。\n")

// serveWhisper is the server without --convert, which cannot read Opus. It answers its errors with 200.
func serveWhisper(w http.ResponseWriter, r *http.Request) {
	name, content := upload(r)
	speech, isWave := strings.CutPrefix(content, "RIFF")
	switch {
	case name == "":
		reply(w, http.StatusOK, object{"error": "no 'file' field in the request"})
	case !isWave:
		reply(w, http.StatusOK, object{"error": "failed to read audio data"})
	case speech == "":
		reply(w, http.StatusOK, object{"text": " [BLANK_AUDIO]\n"})
	default:
		reply(w, http.StatusOK, object{"text": " " + segments.Replace(speech) + "\n"})
	}
}

func serveOpenAI(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, message string) {
		reply(w, status, object{"error": object{"message": message, "type": "invalid_request_error"}})
	}
	formats := []string{".flac", ".m4a", ".mp3", ".mp4", ".mpeg", ".mpga", ".oga", ".ogg", ".wav", ".webm"}
	name, content := upload(r)
	switch key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case key != Key:
		refuse(http.StatusUnauthorized, "Incorrect API key provided: "+key)
	case r.FormValue("model") != "whisper-1":
		refuse(http.StatusNotFound, "The model does not exist or you do not have access to it.")
	case !slices.Contains(formats, path.Ext(name)) || len(content) < 4:
		refuse(http.StatusBadRequest, "Invalid file format.")
	default:
		reply(w, http.StatusOK, object{"text": content[4:]})
	}
}
