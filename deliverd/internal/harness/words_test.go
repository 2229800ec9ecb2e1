package harness_test

import (
	"testing"

	"bellteam/deliverd/internal/harness"
)

func TestAProvidersJSONIsPutInWords(t *testing.T) {
	for printed, want := range map[string]string{
		`{"error":{"message":"No such item.","type":"invalid_request_error"}}` + "\n": "No such item.",
		`API Error: 500 {"error":{"message":"Down."}} · try later`:                    "API Error: 500 Down. · try later",
		`{"detail":"That model is not supported."}`:                                   "That model is not supported.",
		`{"error":{"message":"{\"error\":{\"message\":\"Inner.\"}}"}}`:                "Inner.",
		`{"code":7}`:      `{"code":7}`,
		`expected { here`: `expected { here`,
	} {
		if got := harness.InWords(printed); got != want {
			t.Errorf("%s reads %q, want %q", printed, got, want)
		}
	}
}
