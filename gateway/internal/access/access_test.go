package access_test

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"

	"bellteam/gateway/internal/access"
	"bellteam/internal/credential"
	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

func TestARequestIsLocalOnlyWhenEverythingAboutItIs(t *testing.T) {
	office := access.Policy{OwnerFrom: []netip.Prefix{netip.MustParsePrefix("203.0.113.0/24")}}
	proxied := access.Policy{TrustProxy: true, AllowHosts: []string{" Bell.Example.:443"}}
	for name, test := range map[string]struct {
		policy             access.Policy
		peer, host, header string
		// refusal is what the sentence must mention. It is empty for a request that is let in.
		refusal string
	}{
		"loopback":                  {},
		"the LAN":                   {peer: "192.168.1.20:5", host: "192.168.1.2:4180"},
		"the LAN on a dual socket":  {peer: "[::ffff:10.0.0.9]:5", host: "NAS.local."},
		"Tailscale":                 {peer: "100.101.102.103:5", host: "100.64.0.1"},
		"a link-local address":      {peer: "[fe80::1%eth0]:5", host: "[fe80::2]:4180"},
		"a unique local address":    {peer: "[fd00::1]:5", host: "homeserver:4180"},
		"a name under localhost":    {host: "bell.localhost"},
		"the internet":              {peer: "198.51.100.7:5", refusal: "--owner-from"},
		"just past 172.16/12":       {peer: "172.32.0.1:5", refusal: "172.32.0.1"},
		"just past 100.64/10":       {peer: "100.128.0.1:5", refusal: "--owner-from"},
		"a global IPv6 address":     {peer: "[2001:db8::1]:5", refusal: "--owner-from"},
		"no address":                {peer: "@", refusal: "--owner-from"},
		"a rebound name":            {host: "rebound.example", refusal: "--allow-host"},
		"a name that begins as one": {host: "localhost.example", refusal: "localhost.example"},
		"a name that holds an IP":   {host: "127.0.0.1.example", refusal: "--allow-host"},
		"a public address as host":  {host: "198.51.100.7", refusal: "--allow-host"},
		"a tunnel":                  {header: "Cf-Ray", refusal: "Cloudflare"},
		"a tunnel's other header":   {header: "Cf-Connecting-Ip", refusal: "Cloudflare"},
		"a tunnel's own header":     {header: "Cf-Warp-Tag-Id", refusal: "Cloudflare"},
		"a proxy's other header":    {header: "X-Real-Ip", refusal: "--trust-proxy"},
		"a funnel":                  {policy: proxied, header: "Tailscale-Funnel-Request", refusal: "Funnel"},
		"a proxy":                   {header: "X-Forwarded-For", refusal: "--trust-proxy"},
		"a proxy's standard header": {header: "Forwarded", refusal: "--trust-proxy"},

		"a listed network":               {policy: office, peer: "[::ffff:203.0.113.9]:5", host: "203.0.113.1"},
		"a listed network, no stranger":  {policy: office, peer: "198.51.100.7:5", refusal: "--owner-from"},
		"a trusted proxy":                {policy: proxied, host: "bell.example", header: "X-Forwarded-For"},
		"a trusted proxy, another name":  {policy: proxied, host: "x.bell.example", header: "X-Forwarded-For", refusal: "--allow-host"},
		"a trusted proxy is no tunnel":   {policy: proxied, host: "bell.example", header: "Cf-Ray", refusal: "Cloudflare"},
		"a trusted proxy is no stranger": {policy: proxied, peer: "198.51.100.7:5", host: "bell.example", refusal: "--owner-from"},
	} {
		r := &http.Request{RemoteAddr: cmp.Or(test.peer, "127.0.0.1:5"), Host: cmp.Or(test.host, "localhost:4180"), Header: http.Header{}}
		if test.header != "" {
			r.Header.Set(test.header, "") // Its presence is enough.
		}
		_, err := test.policy.Admit(r)
		if test.refusal == "" && err != nil {
			t.Errorf("%s was refused: %v", name, err)
		}
		if test.refusal != "" && (!fault.Is(err, access.CodeNotLocal) || !strings.Contains(err.Error(), test.refusal)) {
			t.Errorf("%s gave %v, want a refusal that mentions %q", name, err, test.refusal)
		}
	}
}

func TestAnAddressIsTheOwnersOnlyInTheFirstRunOrWhereTheOwnerHasSaidSo(t *testing.T) {
	const laptop, refused = "192.168.177.20:5", pb.Admission_ADMISSION_UNSPECIFIED
	listed := []netip.Prefix{netip.MustParsePrefix("192.168.177.20/32")}
	for name, test := range map[string]struct {
		policy       access.Policy
		state        credential.State
		folder       string
		peer, header string
		want         pb.Admission
	}{
		"a new server":             {peer: laptop, want: pb.Admission_ADMISSION_FIRST_RUN},
		"one with a bot":           {folder: "bots/bot-1", peer: laptop, want: refused},
		"one with a bot, loopback": {folder: "bots/bot-1", peer: "127.0.0.1:5", want: refused},
		"one with a deleted bot":   {folder: "trash/bots/bot-1", peer: laptop, want: refused},
		"one that had a device":    {state: credential.State{HasPaired: true}, peer: laptop, want: refused},
		"a trusted network": {
			state: credential.State{TrustNetwork: true}, folder: "bots/bot-1", peer: laptop, want: pb.Admission_ADMISSION_NETWORK,
		},
		"a proxy in a trusted network": {
			policy: access.Policy{AllowHosts: []string{"localhost"}}, state: credential.State{TrustNetwork: true},
			peer: laptop, header: "X-Forwarded-For", want: refused,
		},
		"a listed address":           {policy: access.Policy{OwnerFrom: listed}, peer: laptop, want: pb.Admission_ADMISSION_ADDRESS},
		"another, on a new server":   {policy: access.Policy{OwnerFrom: listed}, peer: "192.168.177.21:5", want: refused},
		"a device posing as a proxy": {policy: access.Policy{TrustProxy: true}, peer: laptop, header: "X-Forwarded-For", want: refused},
		"a listed proxy": {
			policy: access.Policy{TrustProxy: true, OwnerFrom: listed},
			peer:   laptop, header: "X-Forwarded-For", want: pb.Admission_ADMISSION_PROXY,
		},
	} {
		root := layout.Root(t.TempDir())
		expect.NoError(t, errors.Join(os.MkdirAll(root.ThisRun(), 0o700), os.MkdirAll(root.Path(test.folder), 0o700)))
		test.policy.Credentials = credential.In(root)
		expect.NoError(t, test.policy.Credentials.Update(func(state *credential.State) error {
			*state = test.state
			return nil
		}))
		r := &http.Request{RemoteAddr: test.peer, Host: "localhost:4180", Header: http.Header{}}
		if test.header != "" {
			r.Header.Set(test.header, "")
		}
		pass, err := test.policy.Admit(r)
		if pass.By != test.want || fault.Is(err, access.CodePairingRequired) != (test.want == refused) {
			t.Errorf("%s gave %v, %v, want %v", name, pass.By, err, test.want)
		}
	}
}
