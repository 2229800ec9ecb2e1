package account_test

import (
	"errors"
	"path/filepath"
	"testing"

	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/test/expect"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/admission"
	"bellteam/roomd/internal/schema"
)

func TestEachOfAnAccountsCredentialsProvesItUntilTheAccountIsRevoked(t *testing.T) {
	ctx := rpc.NewRequest(t.Context())
	log, err := changelog.Open(ctx, filepath.Join(t.TempDir(), "roomd.db"), schema.Migrations, func(bool) {})
	expect.NoError(t, err)
	defer log.Close()
	service := account.Service{Log: log, Dismiss: admission.Dismiss}
	proves := func(kind account.CredentialKind, secret, want string) {
		t.Helper()
		found, err := account.Authenticate(ctx, log, kind, secret)
		if found.GetLabel() != want || (want == "") != errors.Is(err, account.ErrKeyInvalid) {
			t.Errorf("the %s %s proves %q (%v), want %q", kind, secret, found.GetLabel(), err, want)
		}
	}

	// The first answer is lost, so the same request comes again.
	unseen, err := service.CreateKey(ctx, &gp.CreateKeyRequest{Label: "ana"})
	expect.NoError(t, err)
	created, err := service.CreateKey(ctx, &gp.CreateKeyRequest{Label: "ana"})
	expect.NoError(t, err)
	expect.NoError(t, log.Write(ctx, func(tx *changelog.Tx) error {
		return account.AddCredential(ctx, tx, created.GetAccount().GetId(), "session", "cookie")
	}))
	proves(account.Key, unseen.GetKey(), "")
	proves(account.Key, created.GetKey(), "ana")
	proves("session", "cookie", "ana")
	proves(account.Key, "cookie", "")

	_, err = service.RevokeKey(rpc.NewRequest(ctx), &gp.RevokeKeyRequest{Label: "ana"})
	expect.NoError(t, err)
	proves(account.Key, created.GetKey(), "")
	proves("session", "cookie", "")
}
