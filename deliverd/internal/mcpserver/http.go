package mcpserver

import (
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func httpTransport(t target) mcp.Transport {
	return &mcp.StreamableClientTransport{
		Endpoint:             t.GetUrl(),
		HTTPClient:           &http.Client{Transport: withHeaders{t}},
		DisableStandaloneSSE: true,
	}
}

// withHeaders adds the owner's headers to each request, and keeps a redirect from taking them to another host.
type withHeaders struct{ target }

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	if own, err := url.Parse(w.GetUrl()); err != nil || request.URL.Scheme != own.Scheme || request.URL.Host != own.Host {
		return nil, trouble("redirects to " + request.URL.Scheme + "://" + request.URL.Host + ". If you trust that, give its URL")
	}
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
