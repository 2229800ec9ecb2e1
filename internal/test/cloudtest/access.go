package cloudtest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Audience is the tag of the application for which tokens are made.
const Audience = "0123abcd"

// Making a key is slow, so all tests share two.
var signingKeys = sync.OnceValue(func() [2]*rsa.PrivateKey {
	return [2]*rsa.PrivateKey{must(rsa.GenerateKey(rand.Reader, 2048)), must(rsa.GenerateKey(rand.Reader, 2048))}
})

// Access is a team of Cloudflare Access. As a handler it serves its current key and the one before.
type Access struct {
	// Generation is that of the current key. Adding one rotates the keys.
	Generation atomic.Int32
	// Down makes the keys unavailable.
	Down    atomic.Bool
	Fetches atomic.Int32
}

// NewAccess gives a team that nobody serves yet.
func NewAccess() *Access {
	a := new(Access)
	a.Generation.Store(1)
	return a
}

// Key gives a generation's key and its id.
func Key(generation int32) (id string, key *rsa.PrivateKey) {
	return fmt.Sprint("key-", generation), signingKeys()[generation%2]
}

func (a *Access) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if a.Fetches.Add(1); a.Down.Load() {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	var keys []map[string]string
	for _, generation := range []int32{a.Generation.Load(), a.Generation.Load() - 1} {
		id, key := Key(generation)
		keys = append(keys, map[string]string{"kid": id, "kty": "RSA", "alg": "RS256", "use": "sig", "e": "AQAB", "n": base64.RawURLEncoding.EncodeToString(key.N.Bytes())})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"keys": keys, "public_cert": map[string]string{"kid": "unused"}})
}

// Token gives a person's token, good for an hour, with these claims changed. A nil one is left out.
func (a *Access) Token(changes jwt.MapClaims) string {
	id, key := Key(a.Generation.Load())
	return Sign(jwt.SigningMethodRS256, id, key, changes)
}

// Sign is Token with any key.
func Sign(method jwt.SigningMethod, keyID string, key any, changes jwt.MapClaims) string {
	now := time.Now().Unix()
	claims := jwt.MapClaims{
		"iss": "https://" + TeamDomain, "aud": []string{Audience}, "iat": now, "nbf": now, "exp": now + 3600,
		"type": "app", "sub": "1", "email": "owner@example.com",
	}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = keyID
	return must(token.SignedString(key))
}
