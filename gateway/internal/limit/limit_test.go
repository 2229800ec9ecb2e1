package limit_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"bellteam/gateway/internal/clientaddr"
	"bellteam/gateway/internal/limit"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/test/expect"
)

// send begins a request to a server of the test's own, which gives each call 200 ms of patience.
func send(t *testing.T, head string, handler httpio.Handler) net.Conn {
	t.Helper()
	calls := &limit.Calls{Patience: 200 * time.Millisecond}
	server := httptest.NewServer(calls.Deadlines(calls.ForVisitor(handler)))
	t.Cleanup(server.Close)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
	expect.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: localhost\r\n%s", head)
	expect.NoError(t, err)
	return conn
}

func TestABodyThatStallsOrTricklesIsEnded(t *testing.T) {
	t.Parallel()
	for name, trickles := range map[string]bool{"stalls": false, "trickles": true} {
		outcome := make(chan error, 1)
		conn := send(t, "Content-Length: 1000000\r\n\r\n{", func(_ http.ResponseWriter, r *http.Request) error {
			_, err := httpio.ReadAll(r, 1<<20)
			outcome <- err
			return nil
		})
		for trickles && len(outcome) == 0 {
			_, _ = io.WriteString(conn, " ")
			time.Sleep(20 * time.Millisecond)
		}
		if err := <-outcome; !fault.Is(err, limit.CodeTooSlow) {
			t.Errorf("a body that %s gave %v", name, err)
		}
	}
}

func TestABodyThatNoRouteReadsHoldsNoConnection(t *testing.T) {
	t.Parallel()
	conn := send(t, "Content-Length: 10\r\n\r\n", func(http.ResponseWriter, *http.Request) error { return nil })
	_, err := io.ReadAll(conn)
	expect.NoError(t, err)
}

func TestAnAnswerThatIsNotReadIsEnded(t *testing.T) {
	t.Parallel()
	failed := make(chan error)
	send(t, "\r\n", func(w http.ResponseWriter, _ *http.Request) (err error) {
		for piece := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(piece)
		}
		failed <- err
		return nil
	})
	expect.Mentions(t, (<-failed).Error(), "timeout")
}

func TestACallMayWaitLongerThanThePatienceOnceItsBodyIsRead(t *testing.T) {
	t.Parallel()
	conn := send(t, "Content-Length: 2\r\n\r\n{}", func(w http.ResponseWriter, r *http.Request) error {
		_, _ = io.ReadAll(r.Body)
		_, _ = io.ReadAll(r.Body)
		select {
		case <-r.Context().Done():
			w.WriteHeader(http.StatusGone)
		case <-time.After(time.Second):
		}
		return nil
	})
	status, err := bufio.NewReader(conn).ReadString('\n')
	expect.NoError(t, err)
	expect.Mentions(t, status, "200")
}

func TestTheAccountsAtOneAddressShareItsCalls(t *testing.T) {
	t.Parallel()
	calls := &limit.Calls{Patience: time.Minute}
	// Each call makes the next from within, so that all stay open.
	var open func(count int, address string) error
	open = func(count int, address string) error {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		r.RemoteAddr = address
		return clientaddr.Proxies{}.Name(calls.ForAccount(fmt.Sprint(count), func(http.ResponseWriter, *http.Request) error {
			if count == 1 {
				return nil
			}
			return open(count-1, address)
		}))(httptest.NewRecorder(), r)
	}
	expect.Mentions(t, fmt.Sprint(open(1025, "192.0.2.1:5")), "one address can have 1024 calls")
	expect.NoError(t, open(1024, "192.0.2.1:5"))
	expect.NoError(t, open(1025, "127.0.0.1:5"))
}

// A peerConn is a connection that only says where it is from.
type peerConn struct {
	net.Conn
	from     string
	isClosed bool
}

func (c *peerConn) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.from))
}

func (c *peerConn) Close() error {
	c.isClosed = true
	return nil
}

func TestAPeerThatIsNoProxyHasAShareOfTheConnections(t *testing.T) {
	t.Parallel()
	server := &http.Server{ConnState: func(net.Conn, http.ConnState) {}}
	limit.Connections(clientaddr.Proxies{netip.MustParsePrefix("192.0.2.9/32")})(server)
	connect := func(from string, count int) (accepted []*peerConn) {
		for i := range count {
			conn := &peerConn{from: strings.Replace(from, "N", fmt.Sprint(i), 1)}
			if server.ConnState(conn, http.StateNew); !conn.isClosed {
				accepted = append(accepted, conn)
			}
		}
		return accepted
	}
	first := connect("[2001:db8::N]:5", 1300)
	server.ConnState(first[0], http.StateClosed)
	got := fmt.Sprint(len(first), len(connect("[2001:db8::N]:5", 5)), len(connect("[2001:db8:1::N]:5", 5)), len(connect("192.0.2.9:5", 1300)))
	if got != "1280 1 5 1300" {
		t.Errorf("accepted %s", got)
	}
}
