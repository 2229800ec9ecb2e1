// Package pairing gives out and takes back what lets the owner in: paired devices, tokens, and the trust in
// the local network. Package access judges requests by them.
package pairing

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/gateway/internal/access"
	"bellteam/internal/content/text"
	"bellteam/internal/credential"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const (
	maxName = 60
	// pushWait is how long a revocation waits for notifyd.
	pushWait = time.Second
)

// Service serves PairingService, and the devices that ask to be paired.
type Service struct {
	Policy  access.Policy
	Monitor *access.Monitor
	Pushes  pb.DeviceServiceClient

	throttle throttle
	changed  wait.Broadcast
}

// update changes the file, and ends the streams that the change no longer lets in.
func (s *Service) update(change func(*credential.State) error) error {
	defer s.changed.Wake()
	defer s.Monitor.Check()
	return s.Policy.Credentials.Update(change)
}

// ListCredentials gives them oldest first.
func (s *Service) ListCredentials(context.Context, *pb.ListCredentialsRequest) (*pb.ListCredentialsResponse, error) {
	s.Monitor.SaveUses()
	state, err := s.Policy.Credentials.Read()
	if err != nil {
		return nil, err
	}
	listed := &pb.ListCredentialsResponse{TrustNetwork: state.TrustNetwork, TrustProxy: s.Policy.TrustProxy}
	for _, network := range s.Policy.OwnerFrom {
		listed.OwnerFrom = append(listed.OwnerFrom, network.String())
	}
	for _, one := range state.Credentials {
		if one.Kind == credential.Device {
			listed.Devices = append(listed.Devices, shown(one))
		}
		if one.Kind == credential.Token {
			listed.Tokens = append(listed.Tokens, shown(one))
		}
	}
	return listed, nil
}

func shown(c credential.Credential) *pb.OwnerCredential {
	out := &pb.OwnerCredential{Id: c.ID, Name: c.Name, CreatedAt: timestamppb.New(c.CreatedAt), Address: c.Address}
	if !c.UsedAt.IsZero() {
		out.UsedAt = timestamppb.New(c.UsedAt)
	}
	return out
}

// add makes a credential. A call that is repeated replaces the first one, whose secret nobody has got.
func add(ctx context.Context, state *credential.State, secret string, c credential.Credential) *credential.Credential {
	c.ID, c.Hash, c.CreatedAt = newID(ctx), credential.Hash(secret), time.Now()
	state.Remove(c.ID)
	state.Credentials = append(state.Credentials, c)
	return &state.Credentials[len(state.Credentials)-1]
}

func newID(ctx context.Context) string { return rpc.DeriveID("credential", rpc.RequestID(ctx)) }

func byName(state *credential.State, name string) *credential.Credential {
	return state.Find(func(c credential.Credential) bool { return c.IsOwners() && strings.EqualFold(c.Name, name) })
}

// CreateToken gives the secret, this once.
func (s *Service) CreateToken(ctx context.Context, request *pb.CreateTokenRequest) (*pb.CreateTokenResponse, error) {
	name := cleanName(request.GetName())
	if name == "" || text.Length(name) > maxName {
		return nil, fault.Invalid("TOKEN_NAME_INVALID", "A token needs a name of up to %d characters, such as backup-script.", maxName)
	}
	created := &pb.CreateTokenResponse{Id: newID(ctx), Token: credential.NewSecret()}
	err := s.update(func(state *credential.State) error {
		if other := byName(state, name); other != nil && other.ID != created.GetId() {
			return fault.Conflict("TOKEN_NAME_TAKEN", "A %s is called %q already. Choose another name, or revoke that one.", other.Kind, name)
		}
		if state.ByID(created.GetId()) == nil {
			note(ctx, state, pb.Right_RIGHT_TOKEN, true, name)
		}
		add(ctx, state, created.GetToken(), credential.Credential{Kind: credential.Token, Name: name})
		return nil
	})
	return created, err
}

func (s *Service) RevokeToken(ctx context.Context, request *pb.RevokeTokenRequest) (*pb.RevokeTokenResponse, error) {
	return &pb.RevokeTokenResponse{}, s.revoke(ctx, credential.Token, request.GetTokenId())
}

func (s *Service) RevokeDevice(ctx context.Context, request *pb.RevokeDeviceRequest) (*pb.RevokeDeviceResponse, error) {
	return &pb.RevokeDeviceResponse{}, s.revoke(ctx, credential.Device, request.GetDeviceId())
}

func (s *Service) revoke(ctx context.Context, kind credential.Kind, idOrName string) error {
	var revoked credential.Credential
	err := s.update(func(state *credential.State) error {
		found := state.ByID(idOrName)
		if found == nil {
			found = byName(state, cleanName(idOrName))
		}
		if found == nil || found.Kind != kind {
			return fault.NotFound(strings.ToUpper(string(kind))+"_NOT_FOUND",
				"There is no %[1]s %.100[2]q. `bellteam %[1]s list` and Settings, Devices show those that there are.", kind, idOrName)
		}
		revoked = *found
		state.Remove(revoked.ID)
		note(ctx, state, rights[kind], false, revoked.Name)
		return nil
	})
	if err != nil {
		return err
	}
	// This only tidies notifyd's list: it sends nothing to a revoked device in any case.
	if err := s.forgetPushes(ctx, revoked.ID); err != nil {
		slog.WarnContext(ctx, "forget the pushes of a revoked device", "error", err)
	}
	return nil
}

func (s *Service) forgetPushes(ctx context.Context, credentialID string) error {
	ctx, cancel := context.WithTimeout(ctx, pushWait)
	defer cancel()
	listed, err := s.Pushes.ListDevices(ctx, &pb.ListDevicesRequest{})
	for _, device := range listed.GetDevices() {
		if err == nil && device.GetCredentialId() == credentialID {
			_, err = s.Pushes.DeleteDevice(ctx, &pb.DeleteDeviceRequest{DeviceId: device.GetId()})
		}
	}
	return err
}

// TrustNetwork ends the streams of unpaired devices when it takes the trust back.
func (s *Service) TrustNetwork(ctx context.Context, request *pb.TrustNetworkRequest) (*pb.TrustNetworkResponse, error) {
	if request.Trusted == nil {
		return nil, fault.Invalid("TRUST_INVALID", "Send trusted as true or false.")
	}
	err := s.update(func(state *credential.State) error {
		if state.TrustNetwork != request.GetTrusted() {
			note(ctx, state, pb.Right_RIGHT_NETWORK, request.GetTrusted(), "")
		}
		state.TrustNetwork = request.GetTrusted()
		return nil
	})
	return &pb.TrustNetworkResponse{Trusted: request.GetTrusted()}, err
}
