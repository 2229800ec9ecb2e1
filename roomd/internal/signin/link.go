// Package signin serves SignInService: the ways by which a person's browser becomes a device of an account.
package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
)

const (
	// deviceLinkLife is short, since both devices are at hand. The owner's link has to reach the person first.
	deviceLinkLife = 10 * time.Minute
	ownerLinkLife  = 24 * time.Hour
)

var errNoLink = fault.NotFound("LINK_NOT_FOUND", "This sign-in link is unknown, used or expired. Make a new one, or ask the owner for one.")

// Service serves SignInService.
type Service struct {
	Log *changelog.Log
	// GuestURL is where people reach the public door.
	GuestURL string
}

// codeOf gives the code of a link, which may be typed whole.
func codeOf(typed string) string {
	return strings.ToUpper(strings.TrimSpace(typed[strings.LastIndex(typed, "#")+1:]))
}

func (s Service) CreateSignInLink(ctx context.Context, request *gp.CreateSignInLinkRequest) (*gp.CreateSignInLinkResponse, error) {
	code, maker := "SIGNIN-"+rand.Text(), rpc.PrincipalOf(ctx)
	response := &gp.CreateSignInLinkResponse{Url: s.GuestURL + "/join#" + code}
	return response, s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		var whose *gp.Account
		life := deviceLinkLife
		if maker.Kind == rpc.KindOwner {
			life = ownerLinkLife
			whose, err = account.Labelled(ctx, tx, request.GetLabel())
		} else {
			whose, err = account.Person(ctx, tx)
		}
		if err != nil {
			return err
		}
		expires := time.Now().Add(life)
		response.ExpiresAt = timestamppb.New(expires)
		return tx.Exec(ctx, `INSERT OR REPLACE INTO sign_in_links (hash, account_id, by_id, expires_at) VALUES (?, ?, ?, ?)`,
			account.Hash(code), whose.GetId(), maker.CredentialID, expires.UnixMilli())
	})
}

func (s Service) SignIn(ctx context.Context, request *gp.SignInRequest) (*gp.SignInResponse, error) {
	code, response := codeOf(request.GetCode()), new(gp.SignInResponse)
	deviceID := deviceIDOf(ctx, code, request.GetDevice())
	return response, s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		// A link ends with the device that made it, and a repeat does not bring back a device that was removed.
		var accountID string
		err = tx.QueryRowContext(ctx, `UPDATE sign_in_links SET used_by = ?2 WHERE hash = ?1 AND expires_at > ?3
			AND (by_id = '' OR by_id IN (SELECT id FROM credentials))
			AND (used_by = '' OR used_by = ?2 AND used_by IN (SELECT id FROM credentials)) RETURNING account_id`,
			account.Hash(code), deviceID, time.Now().UnixMilli()).Scan(&accountID)
		if errors.Is(err, sql.ErrNoRows) {
			return errNoLink
		} else if err != nil {
			return err
		}
		response.SignedIn, err = addDevice(ctx, tx, accountID, deviceID, request.GetDevice())
		return err
	})
}

// deviceIDOf is the same for a repeat of one browser's attempt with one code.
func deviceIDOf(ctx context.Context, code string, device *gp.NewDevice) string {
	return account.CredentialID("device", code, cmp.Or(device.GetAttempt(), rpc.RequestID(ctx)))
}

func addDevice(ctx context.Context, tx *changelog.Tx, accountID, id string, device *gp.NewDevice) (*gp.SignedIn, error) {
	name := cmp.Or(strings.TrimSpace(device.GetName()), "Browser")
	if err := text.Check(text.Rule{Key: "device.name", Code: "DEVICE_NAME_INVALID", Value: name, Max: 60, OneLine: true}); err != nil {
		return nil, err
	}
	whose, err := account.ByID(ctx, tx, accountID)
	if err != nil {
		return nil, err
	}
	signedIn := &gp.SignedIn{Account: whose, Token: account.NewSecret("qd_")}
	tx.Changed(account.ChangeKind, "")
	return signedIn, account.Credential{ID: id, AccountID: accountID, Kind: account.Device, Name: name}.Save(ctx, tx, signedIn.GetToken())
}
