package server_test

import (
	"testing"

	"bellteam/internal/test/systest"
)

func TestOnlyLocalRequestsComeInUntilAFlagAllowsMore(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Get("/api/session").Is(`{"authenticated":true, "authMode":"local"}`)
	s.Do("GET /api/bots", nil, "Host: homeserver.local:4180").Has(200)

	const host, proxy, tunnel = "Host: chat.example", "X-Forwarded-For: 203.0.113.9", "Cf-Ray: 1"
	for header, fix := range map[string]string{host: "--allow-host", proxy: "--trust-proxy", tunnel: "Access"} {
		s.Do("GET /api/bots", nil, header).Refuses(403, "NOT_LOCAL", fix)
		s.Do("GET /", nil, header).Has(403)
		s.Do("GET /api/session", nil, header).Has(200).Is(`{"authenticated":false}`)
		s.Do("GET /healthz", nil, header).Has(200).Is(`{"status":"ok"}`)
	}

	s.Stop()
	s.Flags = []string{"--allow-host", "chat.example", "--trust-proxy"}
	s.Start()
	s.Do("GET /api/bots", nil, host, proxy).Has(200)
	s.Do("GET /api/bots", nil, host, tunnel).Has(403)

	s.Stop()
	s.Flags = []string{"--owner-from", "192.0.2.0/24"}
	s.Start()
	s.Do("GET /api/bots", nil).Refuses(403, "NOT_LOCAL", "--owner-from")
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
