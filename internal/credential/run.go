package credential

import (
	"crypto/subtle"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// A door is what holds for the owner's listener during one run of the server.
type door struct {
	Port uint16 `json:"port"`
	// TrustsAddresses is true under --owner-from or --trust-proxy.
	TrustsAddresses bool `json:"trustsAddresses"`
	// CommandSecret lets the `bellteam` command in, where it speaks HTTP.
	CommandSecret string `json:"commandSecret"`
}

func doorFile(root layout.Root) string { return root.ThisRun("owner-door.json") }

// readDoor gives the zero door while no server has started.
func readDoor(root layout.Root) (d door) {
	_ = userfile.ReadJSON(doorFile(root), &d)
	return d
}

// BeginRun is for the supervisor, before it starts the daemons.
func BeginRun(root layout.Root, port uint16, trustsAddresses bool) error {
	return userfile.WriteJSON(doorFile(root), door{port, trustsAddresses, NewSecret()})
}

// TrustedPort gives the owner's port, and says whether some address comes in there with no secret.
// The owner can change that at any time.
func TrustedPort(root layout.Root) (port uint16, trusted bool) {
	d := readDoor(root)
	state, err := In(root).Read()
	return d.Port, d.TrustsAddresses || err == nil && state.TrustNetwork
}

// CommandSecret is the bearer token of the `bellteam` command. Each start of the server makes a new one.
func (f File) CommandSecret() string { return readDoor(f.root).CommandSecret }

// IsCommandSecret reports whether a bearer token is the command's.
func (f File) IsCommandSecret(token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(f.CommandSecret())) == 1
}
