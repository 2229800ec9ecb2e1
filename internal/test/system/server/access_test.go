package server_test

import (
	"testing"

	"bellteam/internal/test/systest"
)

func TestOnlyLocalRequestsComeInUntilAFlagAllowsMore(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	const none = systest.NoToken
	s.Do("GET /api/session", nil, none).Is(`{"authenticated":true, "authMode":"local", "admittedBy":"first_run"}`)
	s.Do("GET /api/bots", nil, none, "Host: homeserver.local:4180").Has(200)

	const host, proxy, tunnel = "Host: chat.example", "X-Forwarded-For: 203.0.113.9", "Cf-Ray: 1"
	for header, fix := range map[string]string{host: "--allow-host", proxy: "--trust-proxy", tunnel: "Access"} {
		s.Do("GET /api/bots", nil, none, header).Refuses(403, "NOT_LOCAL", fix)
		s.Do("POST /api/pairing", `{}`, none, header).Refuses(403, "NOT_LOCAL", fix)
		s.Do("GET /", nil, none, header).Has(403)
		s.Do("GET /api/session", nil, none, header).Has(200).Is(`{"authenticated":false, "pairable":"<absent>"}`)
		s.Do("GET /healthz", nil, none, header).Has(200).Is(`{"status":"ok"}`)
		s.Do("GET /api/bots", nil, header).Has(200)
	}

	s.CreateBot("Mio", "claude")
	s.Stop()
	s.Flags = []string{"--allow-host", "chat.example", "--trust-proxy"}
	s.Start()
	s.Do("GET /api/bots", nil, none, host, proxy).Has(200)
	s.Do("GET /api/bots", nil, none, host, tunnel).Has(403)
	s.Do("GET /api/bots", nil, none).Refuses(401, "PAIRING_REQUIRED", "bellteam token create")

	s.Stop()
	s.Flags = []string{"--owner-from", "127.0.0.1"}
	s.Start()
	s.Do("GET /api/session", nil, none).Is(`{"authenticated":true, "admittedBy":"address"}`)
}

func TestAPageOfAnotherSiteCannotWrite(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	const rename = `{"jsonrpc":"2.0", "id":1, "method":"tools/call", "params":{"name":"update_self", "arguments":{"name":"Taken"}}}`

	for _, header := range []string{"Origin: http://other.example", "Sec-Fetch-Site: cross-site"} {
		s.Do("PATCH "+bot.Path, `{"name":"Taken"}`, header).Has(403)
		s.Do("POST "+s.MCPURL(), rename, header, "X-Bellteam-Seat: "+bot.ID, "Accept: application/json, text/event-stream").Has(403)
	}

	s.Do("PATCH "+bot.Path, `{"role":"Clerk"}`, "Origin: "+s.URL).Has(200).Is(`{"bot":{"name":"Mio", "role":"Clerk"}}`)
}
