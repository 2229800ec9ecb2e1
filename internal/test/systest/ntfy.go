package systest

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/testenv"
)

// Ntfy is a real ntfy server, which `make needs-ntfy` provides.
type Ntfy struct{ front *httptest.Server }

// An NtfyMessage is what a subscriber gets.
type NtfyMessage struct{ Title, Message, Click string }

// StartNtfy runs a server until the test ends. It listens on a socket behind a proxy, since it cannot pick a free port.
func StartNtfy(t *testing.T) *Ntfy {
	t.Helper()
	socket, config := filepath.Join(string(testenv.SocketRoot(t)), "ntfy"), filepath.Join(t.TempDir(), "server.yml")
	// With its cache in memory, ntfy answers 500 (database table is locked) when a poll and a message meet.
	Plant(t, config, fmt.Sprintf(`
listen-http: "-"
listen-unix: %q
visitor-request-limit-burst: 1000000
cache-file: %q
cache-startup-queries: pragma journal_mode = WAL; pragma synchronous = off;
`, socket, filepath.Join(t.TempDir(), "cache.db")))
	server := exec.CommandContext(t.Context(), testenv.Ntfy(t), "serve", "--config", config)
	server.Env = []string{}
	server.SysProcAttr = testenv.EndWithParent()
	expect.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })

	dial := func(_, _ string) (net.Conn, error) { return new(net.Dialer).DialContext(t.Context(), "unix", socket) }
	Eventually(t, func() error {
		conn, err := dial("", "")
		if err != nil {
			return err
		}
		return conn.Close()
	})
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "ntfy"})
	proxy.Transport = &http.Transport{Dial: dial}
	n := &Ntfy{front: httptest.NewServer(proxy)}
	t.Cleanup(n.front.Close)
	return n
}

// URL is a topic's shoutrrr URL.
func (n *Ntfy) URL(topic string) string {
	return fmt.Sprintf("ntfy://%s/%s?scheme=http", n.front.Listener.Addr(), topic)
}

// Messages gives all that a topic has had, oldest first. It may be used in any goroutine.
func (n *Ntfy) Messages(topic string) (all []NtfyMessage, err error) {
	response, err := n.front.Client().Get(n.front.URL + "/" + topic + "/json?poll=1") //nolint:noctx // A poll ends at once.
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("ntfy answered %s", response.Status)
	}
	for lines := json.NewDecoder(response.Body); err == nil && lines.More(); {
		all = append(all, NtfyMessage{})
		err = lines.Decode(&all[len(all)-1])
	}
	return all, err
}
