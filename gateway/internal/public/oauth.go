package public

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"bellteam/gateway/internal/clientaddr"
	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/webapp"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/network/resource"
	"bellteam/internal/throttle"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/web"
)

const (
	serverMetadataPath   = "/.well-known/oauth-authorization-server"
	resourceMetadataPath = "/.well-known/oauth-protected-resource"

	formType     = "application/x-www-form-urlencoded"
	maxOAuthBody = 32 << 10
)

var grantTypes = []string{"authorization_code", "refresh_token"}

// oauthServer speaks OAuth's wire formats. The rules and the state are roomd's.
type oauthServer struct {
	// issuer is the door's URL.
	issuer        string
	service       gp.OAuthServiceClient
	registrations throttle.Window
}

func (a *api) oauthRoutes() []route.Route {
	o := &oauthServer{
		issuer:        a.URL,
		service:       gp.NewOAuthServiceClient(a.Roomd),
		registrations: throttle.Window{Limit: 20, Span: time.Hour, Reason: "This address has registered too many clients."},
	}
	return []route.Route{
		route.Raw("GET "+serverMetadataPath, o.describeServer).
			Doc("Read the OAuth server's metadata (RFC 8414).").
			ReturnsMedia(route.JSON).
			OpenToAnyone(),
		route.Raw("GET "+resourceMetadataPath+"/{resource}", o.describeResource).
			Doc("Read the metadata of a resource, such as mcp (RFC 9728).").
			ReturnsMedia(route.JSON).
			OpenToAnyone(),
		route.Raw("GET "+resourceMetadataPath, o.describeResource).
			Doc("Read the metadata of /mcp, where older clients look for it.").
			ReturnsMedia(route.JSON).
			OpenToAnyone(),
		route.Raw("POST /register", o.register).
			Doc("Register an OAuth client (RFC 7591).").
			TakesMedia(route.JSON).
			ReturnsMedia(route.JSON).
			Status(http.StatusCreated).
			OpenToAnyone(),
		route.Raw("GET /authorize", webapp.New(web.People)).
			Doc("Open the page on which a person lets a client in. The query is an OAuth authorization request.").
			ReturnsMedia("text/html").
			OpenToAnyone(),
		route.Call("GET /api/consent", o.service.GetConsent).
			Doc("Read which client an authorization request is from. Only for the person.").
			Query("query", "The query of /authorize."),
		route.Call("POST /api/consent", o.service.AnswerConsent).
			Doc("Allow or deny an authorization request. Only for the person.").
			MaxBody(maxWrite),
		route.Raw("POST /token", o.issueTokens).
			Doc("Spend an authorization code or a refresh token.").
			TakesMedia(formType).
			Returns(new(gp.IssueTokensResponse)).
			OpenToAnyone(),
		route.Raw("POST /revoke", o.revoke).
			Doc("End the connection that a token belongs to (RFC 7009).").
			TakesMedia(formType).
			Returns(new(gp.SurrenderTokenResponse)).
			OpenToAnyone(),
	}
}

// withChallenge has each 401 say where a client learns how to sign in.
func (a *api) withChallenge(next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		err := next(w, r)
		if refusal, isFault := fault.As(err); isFault && refusal.HTTPStatus() == http.StatusUnauthorized {
			challenge := fmt.Sprintf("Bearer resource_metadata=%q, scope=%q", a.URL+resourceMetadataPath+resource.Of(r.URL.Path), resource.Scope)
			if httpio.Bearer(r) != "" {
				challenge += `, error="invalid_token"`
			}
			w.Header().Set("WWW-Authenticate", challenge)
		}
		return err
	}
}

func (o *oauthServer) describeServer(w http.ResponseWriter, _ *http.Request) error {
	return replyJSON(w, http.StatusOK, struct {
		oauthex.AuthServerMeta
		// The SDK would write this one even when it is empty, which is no URL.
		JWKSURI string `json:"jwks_uri,omitempty"`
	}{AuthServerMeta: oauthex.AuthServerMeta{
		Issuer:                                     o.issuer,
		AuthorizationEndpoint:                      o.issuer + "/authorize",
		TokenEndpoint:                              o.issuer + "/token",
		RegistrationEndpoint:                       o.issuer + "/register",
		RevocationEndpoint:                         o.issuer + "/revoke",
		ScopesSupported:                            []string{resource.Scope},
		ResponseTypesSupported:                     []string{"code"},
		ResponseModesSupported:                     []string{"query"},
		GrantTypesSupported:                        grantTypes,
		TokenEndpointAuthMethodsSupported:          []string{"none"},
		RevocationEndpointAuthMethodsSupported:     []string{"none"},
		CodeChallengeMethodsSupported:              []string{"S256"},
		ClientIDMetadataDocumentSupported:          true,
		AuthorizationResponseIssParameterSupported: true,
	}})
}

func (o *oauthServer) describeResource(w http.ResponseWriter, r *http.Request) error {
	path := resource.Named(o.issuer, o.issuer+"/"+r.PathValue("resource"))
	if path == "" {
		return fault.NotFound("NOT_FOUND", "This server has no such resource. Its MCP server is at %s.", resource.MCP)
	}
	return replyJSON(w, http.StatusOK, oauthex.ProtectedResourceMetadata{
		Resource:               o.issuer + path,
		ResourceName:           "BellTeam",
		AuthorizationServers:   []string{o.issuer},
		ScopesSupported:        []string{resource.Scope},
		BearerMethodsSupported: []string{"header"},
	})
}

// register answers with what holds for the client, whatever it has asked for: a client that wants a secret gets none.
func (o *oauthServer) register(w http.ResponseWriter, r *http.Request) error {
	body, err := readOAuthBody(r)
	if err != nil {
		return err
	}
	var asked oauthex.ClientRegistrationMetadata
	if json.Unmarshal(body, &asked) != nil {
		return fault.Invalid("OAUTH_INVALID_CLIENT_METADATA", "Send a JSON object with redirect_uris, a list of addresses, and client_name.")
	}
	if err := o.registrations.Take(clientaddr.Of(r)); err != nil {
		return err
	}
	client, err := o.service.RegisterClient(r.Context(), &gp.RegisterClientRequest{ClientName: asked.ClientName, RedirectUris: asked.RedirectURIs})
	if err != nil {
		o.registrations.Forgive(clientaddr.Of(r))
		return err
	}
	return replyJSON(w, http.StatusCreated, &oauthex.ClientRegistrationResponse{
		ClientID:         client.GetClientId(),
		ClientIDIssuedAt: time.Now(),
		ClientRegistrationMetadata: oauthex.ClientRegistrationMetadata{
			ClientName:              client.GetClientName(),
			RedirectURIs:            asked.RedirectURIs,
			TokenEndpointAuthMethod: "none",
			GrantTypes:              grantTypes,
			ResponseTypes:           []string{"code"},
			Scope:                   resource.Scope,
		},
	})
}

func (o *oauthServer) issueTokens(w http.ResponseWriter, r *http.Request) error {
	form, err := readOAuthForm(r)
	if err != nil {
		return err
	}
	// Some libraries send the id of a client as HTTP Basic, even when it has no secret.
	user, _, _ := r.BasicAuth()
	user, _ = url.QueryUnescape(user)
	issued, err := o.service.IssueTokens(r.Context(), &gp.IssueTokensRequest{
		GrantType:    form.Get("grant_type"),
		ClientId:     cmp.Or(form.Get("client_id"), strings.ToValidUTF8(user, "?")),
		Code:         form.Get("code"),
		CodeVerifier: form.Get("code_verifier"),
		RedirectUri:  form.Get("redirect_uri"),
		RefreshToken: form.Get("refresh_token"),
		Resource:     form.Get("resource"),
	})
	if err == nil {
		httpio.Reply(w, http.StatusOK, issued)
	}
	return err
}

func (o *oauthServer) revoke(w http.ResponseWriter, r *http.Request) error {
	form, err := readOAuthForm(r)
	if err != nil {
		return err
	}
	done, err := o.service.SurrenderToken(r.Context(), &gp.SurrenderTokenRequest{Token: form.Get("token")})
	if err == nil {
		httpio.Reply(w, http.StatusOK, done)
	}
	return err
}

func readOAuthBody(r *http.Request) ([]byte, error) {
	body, err := httpio.ReadAll(r, maxOAuthBody)
	if fault.Is(err, "REQUEST_TOO_LARGE") {
		return nil, fault.Invalid("REQUEST_TOO_LARGE", "The request is larger than %d KiB, the limit for this route.", maxOAuthBody>>10)
	}
	return body, err
}

func readOAuthForm(r *http.Request) (url.Values, error) {
	body, err := readOAuthBody(r)
	if err != nil {
		return nil, err
	}
	form, err := url.ParseQuery(string(body))
	isSound := err == nil && strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), formType)
	for _, values := range form {
		isSound = isSound && len(values) == 1
		values[0] = strings.ToValidUTF8(values[0], "?")
	}
	if !isSound {
		return nil, fault.Invalid("OAUTH_INVALID_REQUEST", "Send the parameters as %s, each of them once.", formType)
	}
	return form, nil
}

// replyJSON is httpio.Reply for a shape that the MCP SDK declares.
func replyJSON(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	httpio.SetJSON(w)
	w.WriteHeader(status)
	_, _ = w.Write(body)
	return nil
}
