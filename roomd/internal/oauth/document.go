package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/network/internet"
	"bellteam/internal/rpc"
)

const maxDocument = 16 << 10

// A document is what a client publishes at the URL that is its id: a Client ID Metadata Document.
type document struct {
	ClientID     string   `json:"client_id"`
	ClientName   string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
	// A client that prefers to sign its requests may list "none" among its other ways.
	AuthMethod  string   `json:"token_endpoint_auth_method"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
}

// newDocumentClient reaches no private address, and follows no redirect.
func newDocumentClient() *http.Client {
	return &http.Client{
		Transport: internet.Guard(&http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DisableKeepAlives:      true,
			MaxResponseHeaderBytes: 64 << 10,
		}),
		Timeout:       10 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// fetchClient is only ever called for a person who has signed in, so a stranger cannot have the server fetch anything.
func (s *Service) fetchClient(ctx context.Context, id string) (*client, error) {
	if err := s.fetches.Take(rpc.PrincipalOf(ctx).AccountID); err != nil {
		return nil, err
	}
	found, err := s.fetchDocument(ctx, id)
	if err != nil {
		return nil, fault.Invalid("CLIENT_DOCUMENT_UNUSABLE", "The app's description at %.200q cannot be used: %v.", id, err)
	}
	return &client{id: id, name: tidyName(found.ClientName), redirects: found.RedirectURIs}, nil
}

func (s *Service) fetchDocument(ctx context.Context, id string) (*document, error) {
	if !isDocumentURL(id) {
		return nil, errors.New("it must be at an https address on the internet, with a path")
	}
	body, err := s.download(ctx, id)
	if err != nil {
		return nil, err
	}
	found := new(document)
	switch {
	case json.Unmarshal(body, found) != nil:
		return nil, errors.New("it is not a client's metadata in JSON")
	case found.ClientID != id:
		return nil, errors.New("its client_id is not its own address")
	case found.AuthMethod != "" && found.AuthMethod != "none" && !slices.Contains(found.AuthMethods, "none"):
		return nil, errors.New("this server takes only the token_endpoint_auth_method none")
	}
	return found, nil
}

func isDocumentURL(id string) bool {
	parsed, err := url.Parse(id)
	if err != nil || !internet.HasURL(id) || strings.Contains(id, "#") || strings.Trim(parsed.Path, "/") == "" {
		return false
	}
	return !slices.ContainsFunc(strings.Split(parsed.Path, "/"), func(part string) bool { return part == "." || part == ".." })
}

func (s *Service) download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.documents.Do(request)
	if err != nil {
		// The cause could tell which names the owner's network has, so only the log gets it.
		slog.InfoContext(ctx, "fetch a client's metadata", "error", err)
		return nil, errors.New("it cannot be reached on the internet")
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("its server answered %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxDocument+1))
	if err != nil {
		return nil, errors.New("its server broke off")
	} else if len(body) > maxDocument {
		return nil, fmt.Errorf("it is larger than %d KiB", maxDocument>>10)
	}
	return body, nil
}
