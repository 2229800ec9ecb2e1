package scripted

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"time"
)

// issue makes a throwaway authority, as PEM, and its certificate for the hosts. Codex refuses a
// certificate that is its own authority.
func issue(hosts []string) (authorityPEM []byte, certificate tls.Certificate, err error) {
	authorityKey, authorityErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(authorityErr, keyErr); err != nil {
		return nil, certificate, err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "scripted authority"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	site := &x509.Certificate{Subject: pkix.Name{CommonName: "scripted provider"}, NotBefore: from, NotAfter: until, DNSNames: hosts}
	authorityDER, authorityErr := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	siteDER, siteErr := x509.CreateCertificate(rand.Reader, site, authority, key.Public(), authorityKey)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authorityDER}),
		tls.Certificate{Certificate: [][]byte{siteDER}, PrivateKey: key}, errors.Join(authorityErr, siteErr)
}
