package notifications_test

import (
	"testing"

	"bellteam/internal/test/cloudtest"
	"bellteam/internal/test/systest"
)

func TestWithNoVerifierThereIsNothingToBuyAndTheGuideCanBeTried(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Get("/api/subscription").Is(`{"subscription":{"productId":"", "environment":"Production", "accessMode":"subscription", "setupComplete":false,
		"entitled":false, "canUseAI":true, "state":"not_purchased", "checkedAt":null, "expiresAt":null, "validUntil":null, "autoRenewing":false, "error":null}}`)
	s.Do("POST /api/subscription/verify", systest.Object{"signedTransaction": cloudtest.Purchase}).Refuses(409, "SUBSCRIPTION_NOT_REQUIRED")
	s.Do("POST /api/subscription/refresh", nil).Has(200)

	const trial, guide = "POST /api/subscription/setup-test", `{"botId":"bot-guide"}`
	s.Do(trial, guide).Refuses(409, "SETUP_GUIDE_REQUIRED")
	s.Do("POST /api/setup/harness", `{"harness":"claude"}`).Has(200)
	s.Do("POST /api/setup/start", `{}`).Has(200)
	bot := s.Bot("bot-guide")
	bot.Send("[[hold work]]")
	s.Do(trial, guide).Refuses(409, "SETUP_BOT_BUSY")
	s.Model.Release("work")
	bot.AwaitIdle()
	s.Do(trial, guide).Has(200).Is(`{"subscription":{"setupComplete":false}, "reply":"echo: This is a test*"}`)
	s.Do("POST /api/setup/skip", nil).Has(200)
	s.Do(trial, guide).Refuses(409, "SETUP_ALREADY_COMPLETE")
}

func TestAPurchaseIsVerifiedRememberedAndOutlastsTheVerifiersFailures(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t, "--subscription-product", "com.example.monthly", "--subscription-verifier", cloudtest.Vendor)
	verify := func(signed string) *systest.Response {
		return s.Do("POST /api/subscription/verify", systest.Object{"signedTransaction": signed})
	}
	verdict := func(environment, validUntil string) {
		cloud.SetVerdict(cloudtest.Answer{Body: `{"productId":"com.example.monthly", "environment":"` + environment + `", "entitled":true, "autoRenewing":true,
			"state":"active", "checkedAt":"2026-01-01T00:00:00Z", "expiresAt":null, "validUntil":"` + validUntil + `T00:00:00.000Z"}`})
	}
	verify("no jws").Refuses(400, "INVALID_TRANSACTION")
	verdict("Sandbox", "2999-01-01")
	verify(cloudtest.Purchase).Refuses(502, "SUBSCRIPTION_RESPONSE_INVALID")
	verdict("Production", "2999-01-01")
	verify(cloudtest.Purchase).Has(200).Is(`{"subscription":{"entitled":true, "state":"active", "checkedAt":"<time>", "error":null}}`)
	verify("some.other.purchase").Refuses(400, "INVALID_TRANSACTION")

	s.Run("restart", "notifyd")
	if s.Get("/api/subscription").Is(`{"subscription":{"entitled":true, "error":null}}`); cloud.Verifications() != 3 {
		t.Errorf("the verifier was asked %d times", cloud.Verifications())
	}
	cloud.SetVerdict(cloudtest.Answer{Status: 503})
	s.Do("POST /api/subscription/refresh", nil).Refuses(503, "SUBSCRIPTION_CONNECTION_FAILED")
	s.Get("/api/subscription").Is(`{"subscription":{"entitled":true, "error":{"code":"SUBSCRIPTION_CONNECTION_FAILED", "status":503, "message":"*"}}}`)
	verdict("Production", "2020-01-01")
	s.Do("POST /api/subscription/refresh", nil).Has(200).Is(`{"subscription":{"entitled":false, "canUseAI":true, "error":null}}`)
}
