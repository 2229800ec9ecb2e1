package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"bellteam/internal/network/resource"
)

// patience is how long the user has to sign in.
const patience = 15 * time.Minute

// callbackPorts are tried in order. The fixed ones can be forwarded over SSH beforehand.
var callbackPorts = []string{"51004", "51005", "51006", "51007", "51008", "0"}

// Await returns once there is a sign-in. Of several bridges that wait, only one opens the browser.
func (l *Login) Await(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcome := make(chan error, 1)
	go func() { outcome <- l.signInAlone(ctx) }()
	for {
		select {
		case err := <-outcome:
			return err
		case <-time.After(time.Second):
			if _, err := l.read(); err == nil { // The user may have run `bridge login` instead.
				return nil
			}
		}
	}
}

func (l *Login) signInAlone(ctx context.Context) error {
	held, err := lock(ctx, l.path+".browser.lock")
	if err != nil {
		return err
	}
	defer held.Close()
	if _, err := l.read(); !errors.Is(err, ErrSignedOut) {
		return err
	}
	return l.SignIn(ctx)
}

// An attempt is one visit to the consent page.
type attempt struct {
	*Login
	config          *oauth2.Config
	state, verifier string
}

// SignIn has the user allow the bridge in their browser. It replaces the sign-in that there was.
func (l *Login) SignIn(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("nobody signed in within 15 minutes"))
	defer cancel()
	listener, err := listenOnLoopback()
	if err != nil {
		return err
	}
	defer listener.Close()
	config, err := l.register(ctx, fmt.Sprintf("http://%s/callback", listener.Addr()))
	if err != nil {
		return err
	}
	a := attempt{Login: l, config: config, state: rand.Text(), verifier: oauth2.GenerateVerifier()}
	outcome := make(chan error, 1)
	server := &http.Server{Handler: a.callback(ctx, outcome), ReadHeaderTimeout: callTimeout}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		// The browser's page must arrive. A spare connection that the browser has opened must not hold us up.
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = server.Shutdown(closing)
	}()
	l.show(config.AuthCodeURL(a.state, oauth2.S256ChallengeOption(a.verifier), l.resource()))
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *Login) resource() oauth2.AuthCodeOption {
	return oauth2.SetAuthURLParam("resource", l.server+resource.MCP)
}

func listenOnLoopback() (listener net.Listener, err error) {
	for _, port := range callbackPorts {
		if listener, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			break
		}
	}
	return listener, err
}

func (l *Login) register(ctx context.Context, redirect string) (*oauth2.Config, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := l.checkIssuer(ctx); err != nil {
		return nil, err
	}
	machine, _ := os.Hostname()
	client, err := oauthex.RegisterClient(ctx, l.server+"/register", &oauthex.ClientRegistrationMetadata{
		ClientName:              "BellTeam bridge on " + cmp.Or(machine, runtime.GOOS),
		RedirectURIs:            []string{redirect},
		TokenEndpointAuthMethod: "none",
	}, nil)
	if err != nil {
		return nil, err
	}
	config := l.config(client.ClientID)
	config.RedirectURL, config.Scopes = redirect, []string{resource.Scope}
	return config, nil
}

// checkIssuer makes sure that the server goes by the URL that we have. The SDK's own discovery would refuse a server
// on a LAN, which has no TLS.
func (l *Login) checkIssuer(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.server+"/.well-known/oauth-authorization-server", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var metadata oauthex.AuthServerMeta
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&metadata) != nil || metadata.Issuer == "" {
		return fmt.Errorf("%s offers no sign-in: check BELLMAN_URL, or set BELLMAN_KEY", l.server)
	} else if !strings.EqualFold(metadata.Issuer, l.server) {
		return fmt.Errorf("the server at %s calls itself %.200q: use that as BELLMAN_URL, or have its owner mend --guest-url",
			l.server, metadata.Issuer)
	}
	return nil
}

func (l *Login) show(address string) {
	log.Print("to sign in, open ", address)
	if l.NoBrowser {
		return
	}
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	// Where there is no browser, the printed address has to do.
	go func() { _ = exec.Command(cmp.Or(os.Getenv("BROWSER"), opener), address).Run() }()
}

// callback serves the page to which the browser comes back, and sends one outcome.
func (a attempt) callback(ctx context.Context, outcome chan<- error) http.HandlerFunc {
	var once sync.Once
	var err error
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/callback" || r.URL.Query().Get("state") != a.state {
			http.Error(w, "This is not the sign-in that the bridge is waiting for.", http.StatusBadRequest)
			return
		}
		once.Do(func() {
			err = a.finish(ctx, r.URL.Query())
			outcome <- err
		})
		writeOutcome(w, r, err)
	}
}

func (a attempt) finish(ctx context.Context, answer url.Values) error {
	switch {
	case !strings.EqualFold(answer.Get("iss"), a.server):
		return errors.New("the answer came from another server")
	case answer.Get("error") == "access_denied":
		return errors.New("the sign-in was denied in the browser")
	case answer.Has("error"):
		return fmt.Errorf("the sign-in was refused: %.200q", cmp.Or(answer.Get("error_description"), answer.Get("error")))
	}
	token, err := a.config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(a.verifier), a.resource())
	if err != nil {
		return err
	}
	held, err := lock(ctx, a.path+".lock")
	if err != nil {
		return err
	}
	defer held.Close()
	replaced, noneBefore := a.read()
	if err := a.save(a.config.ClientID, token); err != nil {
		return err
	}
	if noneBefore == nil {
		_ = a.revoke(ctx, replaced) // Otherwise it runs out by itself.
	}
	return nil
}

func writeOutcome(w http.ResponseWriter, r *http.Request, err error) {
	done, failed := "The bridge is signed in. You can close this tab.", "The bridge is not signed in"
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Accept-Language")), "ja") {
		done, failed = "ブリッジにログインしました。このタブは閉じてかまいません。", "ブリッジはログインしていません"
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err != nil {
		fmt.Fprintf(w, "%s: %v\n", failed, err)
		return
	}
	fmt.Fprintln(w, done)
}
