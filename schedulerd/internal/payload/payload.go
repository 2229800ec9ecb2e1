// Package payload reads the request that a webhook's sender makes: its signature, its body and its fields.
package payload

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bellteam/internal/content/text"
)

// MaxBytes is the limit of a body.
const MaxBytes = 1 << 20

const maxType = 100

// Headers are a request's, by their names in lower case.
type Headers map[string]string

// DeliveryID is what the sender calls this event when it sends it again, or "".
func (h Headers) DeliveryID() string {
	return cmp.Or(h["x-github-delivery"], h["idempotency-key"], h["webhook-id"])
}

// Type is what the sender calls this kind of event, or "". GitHub's bodies do not say it.
func (h Headers) Type() string {
	return text.Cut(text.OneLine(cmp.Or(h["x-github-event"], h["x-gitlab-event"], h["x-event-type"])), maxType)
}

// IsPing is true for the event with which GitHub tries a new webhook.
func (h Headers) IsPing() bool { return h["x-github-event"] == "ping" }

// Signature is the header that Signs checks.
func (h Headers) Signature() string { return h["x-hub-signature-256"] }

// Signs reports whether the headers have the body's HMAC, as GitHub sends it.
func (h Headers) Signs(body []byte, secret string) bool {
	digits, isSHA256 := strings.CutPrefix(strings.ToLower(h.Signature()), "sha256=")
	given, err := hex.DecodeString(digits)
	wanted := hmac.New(sha256.New, []byte(secret))
	wanted.Write(body)
	return isSHA256 && err == nil && hmac.Equal(given, wanted.Sum(nil))
}

// Unpack undoes the gzip that a sender has declared. It stops one byte past MaxBytes.
func (h Headers) Unpack(body []byte) ([]byte, error) {
	if !strings.EqualFold(h["content-encoding"], "gzip") {
		return body, nil
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(unpacked, MaxBytes+1))
}

// A Payload is an event as a filter and a bot read it.
type Payload struct {
	Headers Headers
	// Text is the body. JSON has lost its indentation, and a form has become JSON.
	Text string
	// fields is the body as decoded JSON.
	fields any
}

// Read takes any body. JSON counts whatever the Content-Type says, since curl calls everything a form.
func Read(headers Headers, body []byte) Payload {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), body) // It replaces what it cannot read.
	if p, isJSON := readJSON(headers, decoded); isJSON {
		return p
	}
	if form := readForm(headers["content-type"], decoded); form != nil {
		if p, isJSON := readJSON(headers, formAsJSON(form)); isJSON {
			return p
		}
	}
	// A CLI that runs in a terminal would take control characters for keys.
	plain := strings.Map(func(r rune) rune {
		if (r < ' ' && r != '\n' && r != '\t') || r == 0x7f {
			return '\uFFFD'
		}
		return r
	}, strings.ReplaceAll(string(decoded), "\r\n", "\n"))
	return Payload{Headers: headers, Text: plain, fields: map[string]any{"text": strings.TrimSpace(plain)}}
}

// readJSON takes an object or a list. A lone number or word is more use to a filter as text.
func readJSON(headers Headers, body []byte) (p Payload, isJSON bool) {
	var compact bytes.Buffer
	if json.Compact(&compact, body) != nil || !bytes.ContainsAny(compact.Bytes()[:1], "{[") {
		return p, false
	}
	p = Payload{Headers: headers, Text: strings.ToValidUTF8(compact.String(), "\uFFFD")}
	decoder := json.NewDecoder(&compact)
	decoder.UseNumber() // An id keeps all its digits.
	err := decoder.Decode(&p.fields)
	return p, err == nil
}

// readForm gives nil for a body that is no form. Of a file it keeps only the name.
func readForm(contentType string, body []byte) url.Values {
	switch kind, parameters, _ := mime.ParseMediaType(contentType); kind {
	case "application/x-www-form-urlencoded":
		// A form has no bare spaces, so a sentence with an = in it stays a sentence.
		line := strings.TrimSpace(string(body))
		if form, err := url.ParseQuery(line); err == nil && strings.Contains(line, "=") && !strings.ContainsAny(line, " \n") {
			return form
		}
	case "multipart/form-data":
		// Decoding may have tripled the body. With room for that, no part goes to disk.
		form, err := multipart.NewReader(bytes.NewReader(body), parameters["boundary"]).ReadForm(3 * MaxBytes)
		if err != nil {
			return nil
		}
		for name, files := range form.File {
			for _, file := range files {
				form.Value[name] = append(form.Value[name], fmt.Sprintf("(the file %s, which is not kept)", file.Filename))
			}
		}
		return form.Value
	}
	return nil
}

// formAsJSON unwraps a form whose one field is "payload", which is how GitHub sends JSON by default.
func formAsJSON(form url.Values) []byte {
	if inner := form["payload"]; len(form) == 1 && len(inner) == 1 && json.Valid([]byte(inner[0])) {
		return []byte(inner[0])
	}
	object := map[string]any{}
	for name, values := range form {
		object[name] = values
		if len(values) == 1 {
			object[name] = values[0]
		}
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(object) // It holds only texts.
	return encoded.Bytes()
}
