package bots

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func answerAfter(wait time.Duration) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	keepAlive(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(wait)
		w.Header().Set("X-Mine", "yes")
		w.WriteHeader(http.StatusCreated)
		_, _ = w.Write([]byte("{}"))
	})).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", nil))
	time.Sleep(time.Hour) // No space may follow the answer.
	return w
}

func TestAQuickAnswerIsUntouched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if w := answerAfter(time.Second); w.Code != http.StatusCreated || w.Header().Get("X-Mine") != "yes" || w.Body.String() != "{}" {
			t.Errorf("got %d %v %q", w.Code, w.Header(), w.Body)
		}
	})
}

func TestALongWaitIsNeverSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := answerAfter(time.Hour + time.Second)
		if w.Body.String() != strings.Repeat(" ", 240)+"{}" || !w.Flushed || w.Header().Get("Content-Type") != "application/json" {
			t.Errorf("got %v %q", w.Header(), w.Body)
		}
	})
}
