package notifications_test

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func fingerprintOf(signature string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(signature)))
}

func TestAReportIsCountedUnderItsSignature(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	const handled = `"diagnostic_log":"user_impact=none\r\napp_handling=retried"`
	for _, c := range []struct{ report, signature, row string }{
		{
			`"code":"IOS_HANG", "app_version":"1.0(40)", "diagnostic_log":"seconds=3"`, "IOS_HANG:app",
			`"category":"IOS_HANG", "module":"app", "severity":"high", "message_template":"App hung", "status":"open", "occurrence_count":1, "last_seen":"<time>",
			"app_version":"1.0(40)", "diagnostic_log":"seconds=3", "diagnostic_log_version":"1.0(40)", "diagnostic_log_received_at":"<time>"`,
		},
		{
			`"code":"IOS_HANG", "app_version":"1.1", "severity":"warn"`, "IOS_HANG:app",
			`"severity":"high", "occurrence_count":2, "app_version":"1.1", "diagnostic_log":"seconds=3", "diagnostic_log_version":"1.0(40)"`,
		},
		{`"code":"IOS_HTTP_5XX"`, "IOS_HTTP_5XX:app", `"severity":"high", "message_template":"*provisional*", "diagnostic_log":"<absent>"`},
		{`"code":"IOS_HTTP_5XX", "severity":"info", "diagnostic_log":"user_impact=none\napp_handling="`, "IOS_HTTP_5XX:app", `"severity":"high", "status":"open", "occurrence_count":2`},
		{`"code":"IOS_HTTP_5XX", "severity":"warn"`, "IOS_HTTP_5XX:app:warn", `"severity":"warn", "status":"open", "message_template":"App got a server error"`},
		{`"code":"IOS_HTTP_5XX", "severity":"info", ` + handled, "IOS_HTTP_5XX:app:info", `"severity":"info", "status":"resolved"`},
		{`"code":"IOS_HTTP_5XX", "severity":"info", ` + handled, "IOS_HTTP_5XX:app:info", `"status":"resolved", "occurrence_count":2`},
	} {
		s.Do("POST /api/diagnostics", `{"module":"app", `+c.report+`}`).Has(202).Is(`{"accepted":true}`)
		s.Get("/api/diagnostics?limit=1").Is(`{"diagnostics":[{"fingerprint":%q, %s}]}`, fingerprintOf(c.signature), c.row)
	}

	for _, bad := range []string{
		`"code":"SERVER_HTTP_500", "module":"app"`, `"code":"IOS_HANG", "module":"kitchen"`, `"code":7, "module":"app"`,
		`"code":"IOS_HANG", "module":"app", "severity":"low"`, `"code":"IOS_HANG", "module":"app", "app_version":"<b>"`,
		`"code":"IOS_HANG", "module":"app", "diagnostic_log":" "`, `"code":"IOS_HANG", "module":"app", "diagnostic_log":"` + strings.Repeat("x", 49153) + `"`,
	} {
		s.Do("POST /api/diagnostics", "{"+bad+"}").Refuses(400, "DIAGNOSTIC_INVALID")
	}

	// The server reports a 500, and a feature that a hand edit has broken.
	expect.NoError(t, os.MkdirAll(filepath.Join(s.Root, "server", "apns", "AuthKey_KEY1234567.p8", "in the way"), 0o700))
	s.Do("PUT /api/notifications/apns", cloud.ApnsKey()).Has(500)
	systest.Eventually(t, func() error {
		return s.Get("/api/diagnostics?limit=1").Fits(`{"diagnostics":[{"category":"SERVER_HTTP_500", "diagnostic_log":"route=PUT /api/notifications/apns*"}]}`)
	})
	s.Do("PATCH /api/settings/routing", `{}`).Has(200)
	systest.WriteFile(t, filepath.Join(s.Root, "server", "settings.json"), `{"cloudflare":{"enabled":true}}`)
	s.Do("PATCH /api/settings/routing", `{}`).Has(200) // This spares the wait for the next look at the file.
	systest.Eventually(t, func() error {
		return s.Get("/api/diagnostics?limit=1").Fits(`{"diagnostics":[{"category":"SERVER_FEATURE_CONFIGURATION_FAILED", "diagnostic_log":"feature=cloudflare*"}]}`)
	})
}

func TestDiagnosticsAreBoundedAndResolvedOnesGoFirst(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	for _, severity := range []string{"high", "warn", "info"} {
		for _, code := range []string{"IOS_NETWORK_TIMEOUT", "IOS_HTTP_5XX", "IOS_RESPONSE_INVALID", "IOS_NETWORK_FAILURE", "IOS_PUSH_FAILED"} {
			for module := range strings.FieldsSeq("app session conversation events image bots rooms owner schedules settings queue server secrets notifications") {
				s.Do("POST /api/diagnostics", systest.Object{"code": code, "module": module, "severity": severity, "diagnostic_log": "user_impact=none\napp_handling=retried"}).Has(202)
			}
		}
	}
	all, open := s.Get("/api/diagnostics").List("diagnostics"), s.Get("/api/diagnostics?status=open").List("diagnostics")
	if len(all) != 200 || len(open) != 140 {
		t.Errorf("of 210 rows, 140 of them open, %d and %d are left", len(all), len(open))
	}
}

func TestTheAdminAPIIsOpenOnlyWhileItIsOnAndOnlyToItsKey(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--admin-listen", "127.0.0.1:0")
	const crash, key = `{"code":"IOS_CRASH", "module":"app"}`, "Authorization: Bearer k3y"
	s.Do("POST /api/diagnostics", crash).Has(202)
	s.Get("/api/diagnostics").Is(`{"adminAddress":"<absent>"}`)
	s.Do("PATCH /api/settings/diagnostics", `{"enabled":true, "values":{"key":"k3y"}}`).Has(200)
	systest.Eventually(t, func() error { return s.Get("/api/diagnostics").Fits(`{"adminAddress":"*"}`) })
	address := s.Get("/api/diagnostics").Text("adminAddress")
	logs, row := "http://"+address+"/api/admin/logs", systest.Object{"fingerprint": fingerprintOf("IOS_CRASH:app")}

	s.Do("GET "+logs, nil).Refuses(401, "UNAUTHORIZED")
	s.Do("POST "+logs+"/resolve", row, key+"!").Refuses(401, "UNAUTHORIZED")
	s.Do("GET http://"+address+"/api/bots", nil, key).Refuses(404, "NOT_FOUND")
	s.Do("GET "+logs+"?limit=1001", nil, key).Refuses(400, "DIAGNOSTIC_INVALID")
	s.Do("POST "+logs+"/resolve", `{"fingerprint":"none"}`, key).Refuses(404, "DIAGNOSTIC_NOT_FOUND")
	s.Do("POST "+logs+"/resolve", row, key).Has(200).Is(`{"severity":"fatal", "status":"resolved"}`)
	s.Do("GET "+logs+"?status=open", nil, key).Has(200).Is(`[]`)
	s.Do("POST "+logs+"/reopen", row, key).Has(200).Is(`{"status":"open"}`)
	s.Do("PATCH /api/diagnostics/"+fingerprintOf("IOS_CRASH:app"), `{"status":"resolved"}`).Has(200)
	s.Do("POST /api/diagnostics", crash).Has(202)
	s.Do("GET "+logs, nil, key).Has(200).Is(`[{"status":"open", "occurrence_count":2}]`)

	s.Do("PATCH /api/settings/diagnostics", `{"enabled":false}`).Has(200)
	systest.Eventually(t, func() error {
		freed, err := net.Listen("tcp", address)
		if err == nil {
			err = freed.Close()
		}
		return err
	})
}

func TestAnAdminPortInUseIsANoticeForAsLongAsItMatters(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	defer taken.Close()
	s := systest.Start(t, "--admin-listen", taken.Addr().String())
	awaitNotices := func(list string) {
		t.Helper()
		systest.Eventually(t, func() error { return s.Get("/api/notices").Fits(`{"notices":[%s]}`, list) })
	}
	s.Do("PATCH /api/settings/diagnostics", `{"enabled":true, "values":{"key":"k3y"}}`).Has(200)
	awaitNotices(`{"code":"DIAGNOSTICS_LISTEN_FAILED", "message":"*in use*--admin-listen*"}`)

	// The gateway that ends the notice need not be the one that posted it.
	s.Run("restart", "gateway")
	s.Do("PATCH /api/settings/diagnostics", `{"enabled":false}`).Has(200)
	awaitNotices("")

	s.Do("PATCH /api/settings/diagnostics", `{"enabled":true}`).Has(200)
	s.Get("/api/diagnostics").Is(`{"adminAddress":"<absent>"}`)
	expect.NoError(t, taken.Close())
	systest.Eventually(t, func() error { return s.Get("/api/diagnostics").Fits(`{"adminAddress":%q}`, taken.Addr().String()) })
}
