package systest

import (
	"net/http"
	"net/url"
)

// CreatePerson makes an account and signs a browser in. The result's Key is that device's token.
func (s *Server) CreatePerson(label string) *Guest {
	s.tb.Helper()
	return s.CreateGuest(label).Person()
}

// Person signs a browser in to the guest's account, by a link from the owner. The result calls as the person, and g
// goes on calling as their agent.
func (g *Guest) Person() *Guest {
	g.server.tb.Helper()
	link := g.server.Do("POST /api/keys/"+url.PathEscape(g.Label)+"/links", Object{}).Has(http.StatusCreated).Text("url")
	return g.Using(g.Do("POST /api/sign-in/link", Object{"code": link}).Has(http.StatusOK).Text("signedIn.token"))
}

// Using gives the guest with another credential, or with none for "".
func (g *Guest) Using(credential string) *Guest {
	return &Guest{Key: credential, Label: g.Label, URL: g.URL, server: g.server}
}
