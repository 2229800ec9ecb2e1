package limit

import (
	"net"
	"net/http"
	"sync"

	"bellteam/gateway/internal/clientaddr"
)

const (
	// maxConnections leaves file descriptors for the owner. It is above the calls' shares, since idle connections count too.
	maxConnections       = 16384
	maxConnectionsOfPeer = 1280
	maxHeaderBytes       = 32 << 10
)

// Connections bounds what a client holds before it has made a call: its connections, and the headers that they bring.
// A proxy's connections are many clients', so only the total limits them.
func Connections(proxies clientaddr.Proxies) func(*http.Server) {
	return func(server *http.Server) {
		open := &connections{proxies: proxies, peers: map[net.Conn]string{}, counts: map[string]int{}}
		track := server.ConnState
		server.MaxHeaderBytes = maxHeaderBytes
		server.ConnState = func(conn net.Conn, state http.ConnState) {
			track(conn, state)
			if state == http.StateNew && !open.add(conn) {
				_ = conn.Close()
			} else if state == http.StateClosed || state == http.StateHijacked { // A socket counts as a call.
				open.remove(conn)
			}
		}
	}
}

type connections struct {
	proxies clientaddr.Proxies

	mu     sync.Mutex // Guards the rest.
	peers  map[net.Conn]string
	counts map[string]int
}

func (c *connections) add(conn net.Conn) (isAllowed bool) {
	address := clientaddr.Parse(conn.RemoteAddr().String())
	peer, mayBeProxy := clientaddr.Network(address), address.IsLoopback() || c.proxies.Has(address)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.peers) >= maxConnections || !mayBeProxy && c.counts[peer] >= maxConnectionsOfPeer {
		return false
	}
	c.peers[conn] = peer
	c.counts[peer]++
	return true
}

func (c *connections) remove(conn net.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if peer, wasAdded := c.peers[conn]; wasAdded {
		delete(c.peers, conn)
		if c.counts[peer]--; c.counts[peer] == 0 {
			delete(c.counts, peer)
		}
	}
}
