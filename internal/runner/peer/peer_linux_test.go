package peer_test

import (
	"fmt"
	"io"
	"net"
	"os/exec"
	"testing"

	"bellteam/internal/runner/peer"
	"bellteam/internal/runner/sandbox"
	"bellteam/internal/test/expect"
)

func TestOnlyAConnectionThatIsHeldOutsideTheSandboxIsNoBots(t *testing.T) {
	if sandbox.Version() == 0 {
		t.Skip("this system has no Landlock")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	defer listener.Close()
	for _, c := range []struct {
		name                    string
		confined, closes, isBot bool
	}{
		{name: "the owner's program"},
		{name: "a bot", confined: true, isBot: true},
		{name: "a bot that sends and is gone", confined: true, closes: true, isBot: true},
	} {
		client := exec.Command("/bin/bash", "-c", fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d; read -r", listener.Addr().(*net.TCPAddr).Port))
		input, err := client.StdinPipe()
		expect.NoError(t, err)
		if c.confined {
			sandbox.Confine(client, sandbox.Rules{Landlock: 2, Read: []string{"/usr", "/bin", "/lib", "/lib64"}, Mark: 7})
		}
		expect.NoError(t, client.Start())
		conn, err := listener.Accept()
		expect.NoError(t, err)
		if c.closes {
			_ = input.Close()
			_, _ = io.Copy(io.Discard, conn)
		}

		isBot := peer.MayBeBot(conn.LocalAddr().(*net.TCPAddr).AddrPort(), conn.RemoteAddr().(*net.TCPAddr).AddrPort())

		expect.Equal(t, c.name, isBot, c.isBot)
		_, _, _ = input.Close(), client.Wait(), conn.Close()
	}
}
