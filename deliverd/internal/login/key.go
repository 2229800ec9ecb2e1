package login

import (
	"context"
	"strings"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const codeKeyInvalid = "HARNESS_AUTH_KEY_INVALID"

// SetApiKey has a CLI use a key. Only a turn can show that the provider accepts it.
func (s *Service) SetApiKey(ctx context.Context, request *pb.SetApiKeyRequest) (*pb.SetApiKeyResponse, error) {
	login, err := s.with(request.GetHarness(), func(r *relay) (driver.LoginState, error) {
		if err := r.saveKey(ctx, trimPasted(request.GetApiKey())); err != nil {
			return r.state, err
		}
		r.close(ctx)
		if err := r.adopt(ctx); err != nil {
			return r.state, err
		}
		return r.check(ctx)
	})
	return &pb.SetApiKeyResponse{Login: login}, err
}

// DeleteApiKey leaves a CLI with its own login, if it has one.
func (s *Service) DeleteApiKey(ctx context.Context, request *pb.DeleteApiKeyRequest) (*pb.DeleteApiKeyResponse, error) {
	login, err := s.with(request.GetHarness(), func(r *relay) (driver.LoginState, error) {
		if s.Runner.HasKey(r.name) {
			if err := s.Runner.ForgetKey(r.name); err != nil {
				return r.state, err
			}
			if err := s.Outdate(ctx, r.name); err != nil {
				return r.state, err
			}
			r.announce(ctx)
		}
		return r.current(ctx)
	})
	return &pb.DeleteApiKeyResponse{Login: login}, err
}

// saveKey gives no fault that quotes the key.
func (r *relay) saveKey(ctx context.Context, key string) error {
	switch {
	case !takesKey(r.kind):
		return fault.Invalid(codeKeyInvalid, "%s takes no API key. Use its login.", r.kind.Title)
	case key == "" || len(key) > maxInputBytes || strings.ContainsFunc(key, func(c rune) bool { return c <= ' ' || c > '~' }):
		return fault.Invalid(codeKeyInvalid, "apiKey must be the key alone: 1 to %d ASCII characters, with no spaces.", maxInputBytes)
	case r.kind.KeyVariable != "":
		return r.Log.Explain(r.Runner.SaveKey(r.name, r.kind.KeyVariable, key))
	case !r.isInstalled(r.kind):
		return r.kind.Missing()
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	env := r.Runner.Shared()
	cmd := env.Command(ctx, env.Find(r.kind.Program), strings.Fields(r.kind.KeyLogin)...)
	cmd.Dir, cmd.Stdin = r.Runner.Home, strings.NewReader(key+"\n")
	if said, err := cmd.CombinedOutput(); err != nil {
		words := strings.ReplaceAll(strings.ToValidUTF8(string(said), ""), key, "[the key]")
		return fault.Upstream(CodeResponseInvalid,
			"%s did not take the key (%v): %.1000s", r.kind.Title, err, strings.TrimSpace(words))
	}
	return nil
}
