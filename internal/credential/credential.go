// Package credential keeps what lets the owner in over HTTP: paired devices, tokens, and whether the local
// network is trusted. They are one small file, which holds only the hashes of secrets. gateway writes it,
// and any process reads it for itself, so that no daemon needs another in order to know the owner.
package credential

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
)

// Kind says what a secret is good for.
type Kind string

// The kinds of credential.
const (
	Device Kind = "device"
	Token  Kind = "token"
	// Waiting is a device whose code the owner has not approved yet.
	Waiting Kind = "waiting"
	// Link is the secret in a link from `bellteam open`, which can be exchanged for one Device.
	Link Kind = "link"
)

// A Credential is what the server knows of one secret.
type Credential struct {
	ID        string    `json:"id"`
	Kind      Kind      `json:"kind"`
	Name      string    `json:"name,omitzero"`
	Hash      string    `json:"hash"`
	CreatedAt time.Time `json:"createdAt"`
	UsedAt    time.Time `json:"usedAt,omitzero"`
	// Address is where it was last used, or where it asked to be paired.
	Address string `json:"address,omitzero"`
	// Code is what a device has shown in order to be paired.
	Code string `json:"code,omitzero"`
}

// OfferTime is how long a code or a link can be used.
const OfferTime = 10 * time.Minute

// OfferEnds is when its code or its link can no longer be used.
func (c Credential) OfferEnds() time.Time { return c.CreatedAt.Add(OfferTime) }

// IsOwners reports whether its secret lets the owner in.
func (c Credential) IsOwners() bool { return c.Kind == Device || c.Kind == Token }

// isSpent is true for a code or a link that nobody has used in time.
func (c Credential) isSpent() bool { return !c.IsOwners() && time.Now().After(c.OfferEnds()) }

// secretPrefix tells our secrets from whatever else a proxy may send as a bearer token.
const secretPrefix = "bt_"

// NewSecret gives 130 random bits.
func NewSecret() string { return secretPrefix + rand.Text() }

// LooksLikeSecret reports whether a bearer token is meant as one of ours.
func LooksLikeSecret(token string) bool { return strings.HasPrefix(token, secretPrefix) }

// Hash needs no salt and no slowness, since a secret is random.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// State is the content of the file.
type State struct {
	Credentials []Credential `json:"credentials"`
	// HasPaired stays true when the last device is revoked, so that the first run does not come back.
	HasPaired    bool `json:"hasPaired"`
	TrustNetwork bool `json:"trustNetwork"`
	// Unlogged are the changes that deliverd's log of changes to access does not have yet.
	Unlogged []Change `json:"unlogged,omitempty"`
}

// A Change is what will become an AccessChange.
type Change struct {
	ID      string `json:"id"`
	Right   int32  `json:"right"`
	Granted bool   `json:"granted"`
	Subject string `json:"subject"`
	Device  string `json:"device"`
}

// Find gives the first credential that fits and is not spent, or nil.
func (s *State) Find(fits func(Credential) bool) *Credential {
	index := slices.IndexFunc(s.Credentials, func(c Credential) bool { return fits(c) && !c.isSpent() })
	if index < 0 {
		return nil
	}
	return &s.Credentials[index]
}

// BySecret gives a credential of any kind, or nil.
func (s *State) BySecret(secret string) *Credential {
	hash := Hash(secret)
	return s.Find(func(c Credential) bool { return c.Hash == hash })
}

// ByID gives a device or a token, or nil.
func (s *State) ByID(id string) *Credential {
	return s.Find(func(c Credential) bool { return c.ID == id && c.IsOwners() })
}

// Remove takes out the credential with that id, if there is one.
func (s *State) Remove(id string) {
	s.Credentials = slices.DeleteFunc(s.Credentials, func(c Credential) bool { return c.ID == id })
}
