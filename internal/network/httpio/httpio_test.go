package httpio_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"bellteam/internal/network/httpio"
)

// exchange sends a whole request before it reads anything, as simple clients do.
func exchange(t *testing.T, length int, body string) string {
	t.Helper()
	server := httptest.NewServer(httpio.Handler(func(_ http.ResponseWriter, r *http.Request) error {
		err := httpio.ReadBody(r, 1<<20, func(body io.Reader) error {
			_, err := io.Copy(io.Discard, body)
			return err
		})
		if err != nil {
			return err
		}
		<-r.Context().Done()
		return r.Context().Err()
	}))
	defer server.Close()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%s", length, body); err != nil {
		t.Fatal(err)
	}
	_ = conn.(*net.TCPConn).CloseWrite()
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func TestAClientThatSendsTooMuchStillHearsWhy(t *testing.T) {
	const size = 16 << 20 // More than the sockets' buffers take.
	if answer := exchange(t, size, strings.Repeat(" ", size)); !strings.Contains(answer, "REQUEST_TOO_LARGE") {
		t.Errorf("got %s", answer)
	}
}

func TestAClientThatHangsUpIsNeverToldThatAllWentWell(t *testing.T) {
	if answer := exchange(t, 50, "{"); !strings.Contains(answer, "ended early") {
		t.Errorf("half a body got %s", answer)
	}
	if answer := exchange(t, 2, "{}"); answer != "" {
		t.Errorf("a request that was given up got %s", answer)
	}
}
