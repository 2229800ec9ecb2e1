package pairing_test

import (
	"net/netip"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"bellteam/gateway/internal/access"
	"bellteam/gateway/internal/pairing"
	"bellteam/internal/credential"
	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

func newService(t *testing.T) (*pairing.Service, layout.Root) {
	root := layout.Root(t.TempDir())
	expect.NoError(t, os.MkdirAll(root.ThisRun(), 0o700))
	file := credential.In(root)
	return &pairing.Service{Policy: access.Policy{Credentials: file}, Monitor: &access.Monitor{Credentials: file}}, root
}

func from(address string) pairing.Applicant {
	return pairing.Applicant{Address: netip.MustParseAddr(address)}
}

func wantCode(t *testing.T, what string, err error, code string) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Errorf("%s gave %v, want %s", what, err, code)
	}
}

func TestACodeAndALinkLastTenMinutesAndADeviceStays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newService(t)
		ctx, phone := t.Context(), from("192.168.1.20")
		early, err := s.Begin(ctx, phone, &pb.BeginPairingRequest{})
		expect.NoError(t, err)
		late, err := s.Begin(ctx, phone, &pb.BeginPairingRequest{})
		expect.NoError(t, err)
		link, err := s.CreateLink(ctx, nil)
		expect.NoError(t, err)

		time.Sleep(10*time.Minute - time.Second)
		_, err = s.ApprovePairing(ctx, &pb.ApprovePairingRequest{Code: early.GetCode()})
		expect.NoError(t, err)
		time.Sleep(2 * time.Second)
		_, err = s.ApprovePairing(ctx, &pb.ApprovePairingRequest{Code: late.GetCode()})
		wantCode(t, "an old code", err, "PAIRING_NOT_FOUND")
		_, err = s.Progress(late.GetToken())
		wantCode(t, "its device's question", err, "PAIRING_NOT_FOUND")
		_, err = s.Begin(ctx, phone, &pb.BeginPairingRequest{Link: link.GetSecret()})
		wantCode(t, "an old link", err, "PAIRING_LINK_INVALID")
		_, counts := s.Policy.Credentials.Check(early.GetToken())
		expect.Equal(t, "whether the approved device counts", counts, true)
	})
}

func TestEachAddressHasItsOwnAttemptsAndTheyComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newService(t)
		ask := func(address string) error {
			_, err := s.Begin(t.Context(), from(address), &pb.BeginPairingRequest{})
			return err
		}
		approve := func() error {
			_, err := s.ApprovePairing(t.Context(), &pb.ApprovePairingRequest{Code: "0000-0000"})
			return err
		}
		for range 10 {
			expect.NoError(t, ask("127.0.0.1"))
			wantCode(t, "a wrong code", approve(), "PAIRING_NOT_FOUND")
		}
		wantCode(t, "the eleventh, from another loopback address", ask("127.0.0.2"), "RATE_LIMITED")
		wantCode(t, "the eleventh wrong code", approve(), "RATE_LIMITED")
		expect.NoError(t, ask("192.168.1.20"))
		time.Sleep(10 * time.Second)
		expect.NoError(t, ask("127.0.0.1"))
	})
}

func TestADamagedFileLetsNobodyInAndIsNotOverwritten(t *testing.T) {
	s, root := newService(t)
	const torn = `{"credentials": [`
	expect.NoError(t, os.WriteFile(root.Path(credential.Path), []byte(torn), 0o600))
	first := from("192.168.1.20")
	first.InFirstRun = true
	_, err := s.Begin(t.Context(), first, &pb.BeginPairingRequest{})
	wantCode(t, "pairing", err, "CREDENTIALS_UNREADABLE")
	left, err := os.ReadFile(root.Path(credential.Path))
	expect.NoError(t, err)
	expect.Equal(t, "the file", string(left), torn)
}

func TestADeviceThatMissedTheAnswerAsksAgainAndIsTheSameDevice(t *testing.T) {
	s, _ := newService(t)
	ctx, first := t.Context(), from("192.168.1.20")
	first.InFirstRun = true
	askTwice := func(who pairing.Applicant, request *pb.BeginPairingRequest, want pb.PairingStatus) {
		t.Helper()
		lost, err := s.Begin(ctx, who, request)
		expect.NoError(t, err)
		again, err := s.Begin(ctx, who, request)
		expect.NoError(t, err)
		expect.Equal(t, "the status", again.GetStatus(), want)
		expect.Equal(t, "the code", again.GetCode(), lost.GetCode())
		_, counts := s.Policy.Credentials.Check(request.GetToken())
		expect.Equal(t, "whether its token counts", counts, want == pb.PairingStatus_PAIRING_STATUS_PAIRED)
	}
	askTwice(first, &pb.BeginPairingRequest{Token: credential.NewSecret()}, pb.PairingStatus_PAIRING_STATUS_PAIRED)
	second := &pb.BeginPairingRequest{Token: credential.NewSecret()}
	askTwice(first, second, pb.PairingStatus_PAIRING_STATUS_WAITING)
	link, err := s.CreateLink(ctx, nil)
	expect.NoError(t, err)
	second.Link = link.GetSecret()
	askTwice(first, second, pb.PairingStatus_PAIRING_STATUS_PAIRED)

	listed, err := s.ListCredentials(ctx, nil)
	expect.NoError(t, err)
	expect.Equal(t, "the devices", len(listed.GetDevices()), 2)
	_, err = s.Begin(ctx, first, &pb.BeginPairingRequest{Token: credential.NewSecret(), Link: link.GetSecret()})
	wantCode(t, "the same link for another token", err, "PAIRING_LINK_INVALID")
	_, err = s.Begin(ctx, first, &pb.BeginPairingRequest{Token: "bt_short"})
	wantCode(t, "a token that could be guessed", err, "PAIRING_TOKEN_INVALID")
}
