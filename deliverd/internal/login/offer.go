package login

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness"
	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/deliverd/internal/notice"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// Relayed lists the harnesses whose official login can be finished from another device, in the API's order.
var Relayed = []string{"claude", "codex", "grok", "cursor"}

func IsRelayed(name string) bool { return slices.Contains(Relayed, name) }

// Name is how the API lists a harness.
func Name(harness string) string { return strings.ToUpper(harness[:1]) + harness[1:] }

// Find fails with CodeHarnessInvalid.
func Find(name string) (harness.Harness, error) {
	kind, err := catalog.Find(name)
	if err != nil {
		return kind, fault.Invalid(CodeHarnessInvalid, "harness must be one of %s.", strings.Join(catalog.Names(), ", "))
	}
	return kind, nil
}

func (s *Service) ListLogins(ctx context.Context, _ *pb.ListLoginsRequest) (*pb.ListLoginsResponse, error) {
	bots, err := s.Bots.List(ctx)
	if err != nil {
		return nil, err
	}
	members := map[string]int32{}
	for _, bot := range bots {
		members[bot.GetProfile().GetHarness()]++
	}
	response := new(pb.ListLoginsResponse)
	for _, name := range slices.Concat(Relayed, slices.DeleteFunc(catalog.Names(), IsRelayed)) {
		kind, _ := catalog.Find(name)
		trouble, err := notice.Code(ctx, s.Log, notice.HarnessTopic(name))
		if err != nil {
			return nil, err
		}
		offer := &pb.LoginOffer{
			Id: name, Name: Name(name), Title: kind.Title, Members: members[name], Refused: trouble == driver.CodeLoggedOut,
			Installed: s.isInstalled(kind), InstallCommand: kind.Install, LoginCommand: s.loginCommand(kind),
			TakesKey: takesKey(kind), HasKey: s.Runner.HasKey(name),
		}
		if kind.LoginForgets {
			offer.StartWarning = "Starting a login can sign " + kind.Title + " out at once, even if you cancel. Its bots then cannot work until you finish one."
		}
		if IsRelayed(name) {
			response.Harnesses = append(response.Harnesses, offer)
		} else {
			response.OtherHarnesses = append(response.OtherHarnesses, offer)
		}
	}
	return response, nil
}

func takesKey(kind harness.Harness) bool { return kind.KeyVariable != "" || kind.KeyLogin != "" }

func (s *Service) isInstalled(kind harness.Harness) bool {
	return s.Runner.Shared().Find(kind.Program) != ""
}

func (s *Service) loginCommand(kind harness.Harness) string {
	env := s.Runner.Shared()
	return kind.LoginCommand(cmp.Or(env.Find(kind.Program), kind.Program), env)
}
