// Command oauthclient is the Go MCP SDK's OAuth client, for the browser tests. Given the URL of /mcp, it prints the
// address of the consent page. Once that is allowed, it calls a tool before and after a refresh.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

func main() {
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, endpoint string) error {
	answers := make(chan url.Values, 1)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /callback", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "Back at the client")
		answers <- r.URL.Query()
	})
	callback := httptest.NewServer(routes)
	defer callback.Close()

	var first *oauth2.Token
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Go SDK", RedirectURIs: []string{callback.URL + "/callback"}},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			fmt.Println(args.URL)
			answer := <-answers
			return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
		},
		NewTokenSource: func(ctx context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			first = token
			return config.TokenSource(ctx, token), nil
		},
	})
	if err != nil {
		return err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "oauthclient", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: endpoint, OAuthHandler: handler}, nil)
	if err != nil {
		return err
	}
	defer session.Close()

	for range 2 {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "bellman_rooms"})
		if err != nil {
			return err
		}
		source, _ := handler.TokenSource(ctx)
		used, err := source.Token()
		if err != nil {
			return err
		}
		fmt.Printf("failed: %t, refreshed: %t\n", result.IsError, used.RefreshToken != first.RefreshToken)
		first.Expiry = time.Now() // The source holds this very token, so the next call refreshes.
	}
	return nil
}
