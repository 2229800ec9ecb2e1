package scripted

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
)

// A Site stands in for hosts on the internet. Programs reach it as a proxy, so they run unchanged. It
// connects to nothing but itself.
type Site struct {
	proxy, server *httptest.Server
	authority     []byte
}

// StartSite listens on loopback. It speaks HTTP/1.1, unless protocols are given.
func StartSite(hosts []string, handler http.Handler, protocols ...string) (*Site, error) {
	authority, certificate, err := issue(hosts)
	if err != nil {
		return nil, err
	}
	s := &Site{authority: authority, server: httptest.NewUnstartedServer(handler)}
	s.server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: protocols}
	s.server.StartTLS()
	s.proxy = httptest.NewServer(http.HandlerFunc(s.tunnel))
	return s, nil
}

// Close stops listening, and cuts off the requests that still wait, such as a long poll.
func (s *Site) Close() {
	s.proxy.Close()
	s.server.CloseClientConnections()
	s.server.Close()
}

// Env gives the variables that lead a program here. One names a file, which it writes at that path.
func (s *Site) Env(authorityPath string) ([]string, error) {
	env := []string{"HTTPS_PROXY=" + s.proxy.URL, "NO_PROXY=127.0.0.1", "NODE_EXTRA_CA_CERTS=" + authorityPath, "SSL_CERT_FILE=" + authorityPath}
	return env, os.WriteFile(authorityPath, s.authority, 0o600)
}

func (s *Site) tunnel(w http.ResponseWriter, _ *http.Request) {
	site, err := net.Dial("tcp", s.server.Listener.Addr().String())
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer site.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, site)
	}()
	_, _ = io.Copy(site, client)
}
