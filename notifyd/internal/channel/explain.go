package channel

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"bellteam/internal/content/text"
)

const (
	maxReason = 300
	// minFragment is the length from which a word is hidden even if it shares only a part with the URL.
	minFragment = 6
)

// explain gives an error of shoutrrr's without the URL. Services rearrange a URL's parts and servers repeat them, so
// it hides each word of the URL, wherever that stands.
func explain(err error, address string) error {
	if err == nil {
		return nil
	}
	// Several services pass a cause on only as text.
	reason := text.OneLine(text.Unstyled(err.Error()))
	switch {
	case strings.Contains(reason, "Client.Timeout"), strings.Contains(reason, "deadline exceeded"):
		return errNoAnswer
	case strings.Contains(reason, "connection refused"):
		return errors.New("its server refuses the connection")
	case strings.Contains(reason, "HTTP response to HTTPS client") && schemeOf(address) == "ntfy":
		return errors.New("its server has no HTTPS. Add the channel anew, with ?scheme=http at the end of its URL")
	case strings.Contains(reason, "HTTP response to HTTPS client"):
		return errors.New("its server has no HTTPS, and the URL does not say so")
	case strings.Contains(reason, "no such host"):
		return errors.New("its host name is not known")
	}
	secrets := secretWords(address)
	reason = regexp.MustCompile(`\w+://\S+|[\pL\pN]+`).ReplaceAllStringFunc(reason, func(word string) string {
		lower := strings.ToLower(word)
		overlaps := func(secret string) bool {
			return secret == lower || min(len(secret), len(lower)) >= minFragment && (strings.Contains(secret, lower) || strings.Contains(lower, secret))
		}
		if strings.Contains(word, "://") || slices.ContainsFunc(secrets, overlaps) {
			return "***"
		}
		return word
	})
	return errors.New(text.Cut(strings.TrimRight(reason, ". "), maxReason))
}

// secretWords gives the words of a URL, as written and decoded, without its scheme and the names of its options.
func secretWords(address string) []string {
	_, rest, _ := strings.Cut(address, "://")
	rest = regexp.MustCompile(`[?&][A-Za-z]{1,24}=`).ReplaceAllString(rest, " ")
	decoded, _ := url.PathUnescape(rest) // What cannot be decoded is known only as it was written.
	return strings.FieldsFunc(strings.ToLower(rest+" "+decoded), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}
