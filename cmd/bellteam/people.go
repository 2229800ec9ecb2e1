package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/content/naming"
	gp "bellteam/proto/bellteam/guest/v1"
)

type peopleCommand struct {
	serverFlags

	Settings peopleSettingsCommand `cmd:"" default:"withargs" help:"Show who can sign up, and the providers."`
	Invite   peopleInviteCommand   `cmd:"" help:"Print a link that lets one person into a room or a team, within 7 days."`
	Link     peopleLinkCommand     `cmd:"" help:"Print a link that signs one browser in to an account, within 24 hours."`
	SignUp   peopleSignUpCommand   `cmd:"" help:"Say who can make an account."`
	Provider struct {
		Set    providerSetCommand    `cmd:"" help:"Switch a provider on. Its client secret is read from standard input."`
		Remove providerRemoveCommand `cmd:"" help:"Switch a provider off."`
	} `cmd:"" help:"Let people sign in with GitHub, Google or another OIDC provider."`
}

const signInSettings = "/api/people/settings"

type peopleSettingsCommand struct{}

func (peopleSettingsCommand) Run(ctx context.Context, s *session) error {
	settings := new(gp.GetSignInSettingsResponse)
	if err := s.get(ctx, signInSettings, settings); err != nil {
		return err
	}
	providers := table{{"PROVIDER", "NAME", "ISSUER", "CLIENT ID"}}
	for _, p := range settings.GetProviders() {
		providers.add(p.GetId(), p.GetName(), p.GetIssuer(), p.GetClientId())
	}
	return s.print(facts("Sign-up", settings.GetSignUp(), "Callback URL", settings.GetCallbackPrefix()+"PROVIDER") + "\n" + providers.String())
}

type peopleInviteCommand struct {
	Name    string `arg:"" help:"The room's name or id, or with --team the team's."`
	Team    bool   `help:"Invite to a team, whose people read all that was ever said in its rooms."`
	Role    string `help:"In a room helper (the default), contributor or observer. In a team member (the default) or admin."`
	History bool   `help:"Also share the room's earlier messages, documents and work surface."`
}

// Run prints the link alone on standard output, for scripts.
func (c *peopleInviteCommand) Run(ctx context.Context, s *session) error {
	if c.Team {
		return c.toTeam(ctx, s)
	}
	created := new(gp.InviteToRoomResponse)
	request := api.Object{"role": c.Role, "history": c.History}
	if err := s.callOn(ctx, roomArgument{c.Name}, http.MethodPost, "/invitations", request, created); err != nil {
		return err
	}
	if created.GetInvitation().GetHistory() {
		remark("The room's earlier messages, documents and work surface are shared.")
	} else {
		remark("The room's earlier messages, documents and work surface are not shared. To share them, add --history.")
	}
	return s.print(created.GetInvitation().GetUrl() + "\n")
}

func (c *peopleInviteCommand) toTeam(ctx context.Context, s *session) error {
	listed, created := new(gp.ListTeamsResponse), new(gp.InviteToTeamResponse)
	if err := s.get(ctx, "/api/teams", listed); err != nil {
		return err
	}
	named := naming.Matches(listed.GetTeams(), c.Name, func(t *gp.Team) []string { return []string{t.GetId(), t.GetName()} })
	if len(named) == 0 {
		return errors.New("no team has that name or id: create one under Settings, Teams")
	} else if len(named) > 1 {
		var ids []string
		for _, t := range named {
			ids = append(ids, t.GetId())
		}
		return fmt.Errorf("several teams are called %q: use the id of one: %s", c.Name, strings.Join(ids, ", "))
	}
	if err := s.call(ctx, http.MethodPost, api.Path("teams", named[0].GetId(), "invitations"), api.Object{"role": c.Role}, created); err != nil {
		return err
	}
	remark("The earlier messages, documents and work surfaces of all the team's rooms are shared.")
	return s.print(created.GetInvitation().GetUrl() + "\n")
}

type peopleLinkCommand struct {
	Label     string `arg:"" help:"The account's name, as 'bellteam key list' shows it."`
	RevokeAll bool   `help:"First end all its devices, keys, clients and providers, as when a device was stolen."`
}

func (c *peopleLinkCommand) Run(ctx context.Context, s *session) error {
	created := new(gp.CreateSignInLinkResponse)
	if err := s.call(ctx, http.MethodPost, api.Path("keys", c.Label, "links"), api.Object{"revokeAll": c.RevokeAll}, created); err != nil {
		return err
	}
	return s.print(created.GetUrl() + "\n")
}

type peopleSignUpCommand struct {
	Who string `arg:"" help:"invited: only by an invitation. providers: also anybody whom a provider knows. anyone: whoever reaches the public door."`
}

func (c *peopleSignUpCommand) Run(ctx context.Context, s *session) error {
	return s.change(ctx, http.MethodPatch, signInSettings, api.Object{"signUp": c.Who})
}

type providerSetCommand struct {
	ID       string `arg:"" help:"github, google, or a word of your own for any other OIDC provider."`
	ClientID string `required:"" placeholder:"ID" help:"The id that the provider has given to your application."`
	Issuer   string `placeholder:"URL" help:"The provider's address. github and google need none."`
	Name     string `help:"What its button says."`
}

func (c *providerSetCommand) Run(ctx context.Context, s *session) error {
	secret, err := readSecret("The client secret")
	if err != nil {
		return err
	}
	request := api.Object{"name": c.Name, "issuer": c.Issuer, "clientId": c.ClientID, "clientSecret": secret}
	saved := new(gp.SaveProviderResponse)
	if err := s.call(ctx, http.MethodPut, api.Path("people", "providers", c.ID), request, saved); err != nil {
		return err
	}
	return s.print("Its callback URL is " + saved.GetProvider().GetCallbackUrl() + "\n")
}

type providerRemoveCommand struct {
	ID string `arg:"" help:"The provider, as 'bellteam people' shows it."`
}

func (c *providerRemoveCommand) Run(ctx context.Context, s *session) error {
	return s.change(ctx, http.MethodDelete, api.Path("people", "providers", c.ID), nil)
}
