package cloudtest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

// bridgeLimit is what Mozilla's service can pass on to Firefox on Android, in base64. It answers a push of 4,096 bytes
// with 413 and "Converted buffer is too long by 1441 bytes".
const bridgeLimit = 5462 - 1441

// A browser is one subscription, with the keys that never leave a real one.
type browser struct {
	key       *ecdh.PrivateKey
	secret    []byte
	serverKey string
}

// Subscribe gives what a browser's PushSubscription.toJSON() would, for a server with that key.
func (c *Cloud) Subscribe(name, serverKey string) map[string]any {
	b := browser{must(ecdh.P256().GenerateKey(rand.Reader)), []byte(rand.Text())[:16], serverKey}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.browsers[name] = b
	encode := base64.RawURLEncoding.EncodeToString
	return map[string]any{
		"endpoint": WebPush + "/" + name, "expirationTime": nil,
		"keys": map[string]string{"p256dh": encode(b.key.PublicKey().Bytes()), "auth": encode(b.secret)},
	}
}

func (c *Cloud) serveWebPush(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	b, known := c.browsers[r.PathValue("name")]
	c.mu.Unlock()
	body, err := io.ReadAll(r.Body)
	switch {
	case !known:
		w.WriteHeader(http.StatusNotFound)
	case !b.trusts(r.Header.Get("Authorization")):
		w.WriteHeader(http.StatusForbidden)
	case base64.RawURLEncoding.EncodedLen(len(body)) > bridgeLimit:
		w.WriteHeader(http.StatusRequestEntityTooLarge)
	case err != nil, r.Header.Get("TTL") == "", len(r.Header.Get("Topic")) > 32, r.Header.Get("Content-Encoding") != "aes128gcm":
		w.WriteHeader(http.StatusBadRequest)
	default:
		payload, err := b.decrypt(body)
		if err != nil {
			c.tb.Errorf("a browser cannot read its push: %v", err)
		}
		c.take(w, r, r.PathValue("name"), payload, Answer{Status: http.StatusCreated})
	}
}

// trusts checks a sender as RFC 8292 says.
func (b browser) trusts(authorization string) bool {
	token, key, _ := strings.Cut(strings.TrimPrefix(authorization, "vapid t="), ", k=")
	_, err := jwt.Parse(token, func(*jwt.Token) (any, error) {
		point, _ := base64.RawURLEncoding.DecodeString(key)
		return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point)
	}, jwt.WithValidMethods([]string{"ES256"}), jwt.WithAudience(WebPush), jwt.WithExpirationRequired())
	return err == nil && key == b.serverKey
}

// decrypt reads one record as RFC 8291 says.
func (b browser) decrypt(body []byte) ([]byte, error) {
	const keyStart, keyEnd = 21, 21 + 65
	if len(body) < keyEnd {
		return nil, errors.New("it has no header")
	}
	salt, sender := body[:16], body[keyStart:keyEnd]
	senderKey, err := ecdh.P256().NewPublicKey(sender)
	if err != nil {
		return nil, err
	}
	derive := func(secret, salt []byte, info string, size int) []byte {
		return must(hkdf.Key(sha256.New, secret, salt, info, size))
	}
	material := derive(must(b.key.ECDH(senderKey)), b.secret, "WebPush: info\x00"+string(b.key.PublicKey().Bytes())+string(sender), 32)
	sealed := must(cipher.NewGCM(must(aes.NewCipher(derive(material, salt, "Content-Encoding: aes128gcm\x00", 16)))))
	padded, err := sealed.Open(nil, derive(material, salt, "Content-Encoding: nonce\x00", 12), body[keyEnd:], nil)
	return bytes.TrimSuffix(bytes.TrimRight(padded, "\x00"), []byte{2}), err
}
