// Package socket guards the Unix sockets of BellTeam's own processes with a secret.
//
// Bots run as the server's user, and before Linux 7.1 their sandbox cannot keep them from connecting to a
// socket. It does keep them from reading state/, where the secret is. So every connection begins with the secret.
package socket

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"bellteam/internal/store/layout"
)

const (
	secretBytes = 32
	// patience is how long a caller may take to send the secret.
	patience = 5 * time.Second
)

var errWrongSecret = errors.New("the caller does not have this server's secret")

func secretFile(root layout.Root) string { return root.ThisRun("socket-secret") }

// MakeSecret makes the secret for one run of the server.
func MakeSecret(root layout.Root) error {
	if err := os.MkdirAll(root.ThisRun(), 0o700); err != nil {
		return err
	}
	secret := make([]byte, secretBytes)
	_, _ = rand.Read(secret) // It never fails.
	return os.WriteFile(secretFile(root), secret, 0o600)
}

// ReadSecret gives the secret of the server that runs on the root.
func ReadSecret(root layout.Root) ([]byte, error) {
	secret, err := os.ReadFile(secretFile(root))
	if err == nil && len(secret) != secretBytes {
		return nil, fmt.Errorf("%s is damaged", secretFile(root))
	}
	return secret, err
}

// Dial connects to the named process and sends the secret. It does not wait for the process to accept.
func Dial(ctx context.Context, root layout.Root, name string) (*net.UnixConn, error) {
	secret, err := ReadSecret(root)
	if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", root.Socket(name))
	if err != nil {
		return nil, err
	}
	if _, err := conn.Write(secret); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn.(*net.UnixConn), nil
}

// Admit reads the secret from a new connection. After an error, the connection must be closed.
func Admit(root layout.Root, conn net.Conn) error {
	secret, err := ReadSecret(root)
	if err != nil {
		return err
	}
	sent := make([]byte, secretBytes)
	_ = conn.SetReadDeadline(time.Now().Add(patience)) // If this fails, so does the read.
	if _, err := io.ReadFull(conn, sent); err != nil {
		return err
	}
	if subtle.ConstantTimeCompare(sent, secret) != 1 {
		return errWrongSecret
	}
	return conn.SetReadDeadline(time.Time{})
}
