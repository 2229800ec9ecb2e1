package cloudtest

import (
	"encoding/json"
	"io"
	"net/http"
)

// Purchase is the one signed transaction that the vendor accepts.
const Purchase = "header.purchase.signature"

func serveRelayStatus(w http.ResponseWriter, _ *http.Request) {
	Answer{Body: `{"configured":true, "environments":["production"]}`}.write(w)
}

// serveRelay takes the whole request for the payload.
func (c *Cloud) serveRelay(w http.ResponseWriter, r *http.Request) {
	var request struct {
		SignedTransaction string
		Device            struct{ Token string }
	}
	body, _ := io.ReadAll(r.Body)
	if json.Unmarshal(body, &request) != nil || request.SignedTransaction != Purchase {
		Answer{Status: http.StatusBadRequest, Body: `{"error":{"code":"INVALID_TRANSACTION"}}`}.write(w)
		return
	}
	c.take(w, r, request.Device.Token, body, Answer{Body: `{"accepted":true}`})
}

// SetVerdict sets what the verifier says of Purchase.
func (c *Cloud) SetVerdict(verdict Answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.verdict = verdict
}

// Verifications counts the times that the verifier was asked.
func (c *Cloud) Verifications() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.verified
}

func (c *Cloud) serveVerifier(w http.ResponseWriter, r *http.Request) {
	var request struct{ SignedTransaction string }
	_ = json.NewDecoder(r.Body).Decode(&request) // Anything else is no purchase.
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.verified++; request.SignedTransaction != Purchase {
		Answer{Status: http.StatusBadRequest, Body: `{"error":{"code":"INVALID_TRANSACTION"}}`}.write(w)
		return
	}
	c.verdict.write(w)
}
