package account_test

import (
	"context"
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
	give := func(ctx context.Context, _ string, write func(*changelog.Tx) error) error {
		return log.Write(ctx, write)
	}
	service := account.Service{Log: log, Give: give, Dismiss: admission.Dismiss}
	proves := func(secret, want string) {
		t.Helper()
		checked, err := service.CheckKey(ctx, &gp.CheckKeyRequest{Key: secret})
		found := checked.GetAccount()
		if found.GetLabel() != want || (want == "") != errors.Is(err, account.ErrKeyInvalid) {
			t.Errorf("%s proves %q (%v), want %q", secret, found.GetLabel(), err, want)
		}
	}

	// The first answer is lost, so the same request comes again.
	unseen, err := service.CreateKey(ctx, &gp.CreateKeyRequest{Label: "ana"})
	expect.NoError(t, err)
	created, err := service.CreateKey(ctx, &gp.CreateKeyRequest{Label: "ana"})
	expect.NoError(t, err)
	expect.NoError(t, log.Write(ctx, func(tx *changelog.Tx) error {
		return account.Credential{ID: "phone", AccountID: created.GetAccount().GetId(), Kind: account.Device}.Save(ctx, tx, "token")
	}))
	proves(unseen.GetKey(), "")
	proves(created.GetKey(), "ana")
	proves("token", "ana")

	_, err = service.RevokeKey(rpc.NewRequest(ctx), &gp.RevokeKeyRequest{Label: "ana"})
	expect.NoError(t, err)
	proves(created.GetKey(), "")
	proves("token", "")
}
