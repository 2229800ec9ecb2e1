package mcpserver

import (
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxRedirects = 10

func httpTransport(t target) mcp.Transport {
	return &mcp.StreamableClientTransport{
		Endpoint:             t.GetUrl(),
		HTTPClient:           &http.Client{Transport: withHeaders{t}, CheckRedirect: stayOnHost},
		DisableStandaloneSSE: true,
	}
}

// stayOnHost keeps a redirect from taking the owner's headers to another host.
func stayOnHost(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return trouble("redirects to " + next.URL.Scheme + "://" + next.URL.Host + ". If you trust that, give its URL")
	}
	if len(earlier) > maxRedirects {
		return trouble("redirects again and again")
	}
	return nil
}

// withHeaders adds the owner's headers to each request.
type withHeaders struct{ target }

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range w.GetHeaders() {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, trouble("cannot be reached: " + err.Error())
	}
	if response.StatusCode == http.StatusUnauthorized {
		_ = response.Body.Close()
		return nil, trouble("wants other credentials (401). Check its headers")
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxFrame)
	return response, nil
}
