package cloudtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// The developer account that Apple knows.
const (
	TeamID = "TEAM123456"
	KeyID  = "KEY1234567"
	Topic  = "com.example.bellteam"
)

type apple struct{ key *ecdsa.PrivateKey }

func newApple() apple { return apple{must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))} }

// AppleKey is the text of the account's .p8 file.
func (a apple) AppleKey() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(a.key))}))
}

func (c *Cloud) serveApple(w http.ResponseWriter, r *http.Request) {
	var claims jwt.RegisteredClaims
	token, err := jwt.ParseWithClaims(strings.TrimPrefix(r.Header.Get("Authorization"), "bearer "), &claims,
		func(*jwt.Token) (any, error) { return &c.key.PublicKey, nil }, jwt.WithValidMethods([]string{"ES256"}), jwt.WithIssuer(TeamID))
	payload, _ := io.ReadAll(r.Body)
	reject := func(status int, reason string) { Answer{Status: status, Body: `{"reason":"` + reason + `"}`}.write(w) }
	switch {
	case r.ProtoMajor != 2:
		w.WriteHeader(http.StatusHTTPVersionNotSupported)
	case err != nil, token.Header["kid"] != KeyID, claims.IssuedAt == nil:
		reject(http.StatusForbidden, "InvalidProviderToken")
	case time.Since(claims.IssuedAt.Time) > time.Hour:
		reject(http.StatusForbidden, "ExpiredProviderToken")
	case r.Header.Get("Apns-Topic") != Topic:
		reject(http.StatusBadRequest, "TopicDisallowed")
	case len(r.Header.Get("Apns-Collapse-Id")) > 64:
		reject(http.StatusBadRequest, "BadCollapseId")
	case len(payload) > 4096:
		reject(http.StatusRequestEntityTooLarge, "PayloadTooLarge")
	default:
		c.take(w, r, r.PathValue("token"), payload, Answer{})
	}
}
