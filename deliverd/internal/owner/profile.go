package owner

import (
	"net/url"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Time zones must not depend on the machine.

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const (
	maxLinks     = 20
	maxURLLength = 2048
)

// tidy normalises a profile and checks it, but for the avatar, which is costly and checked only when it is new.
func tidy(p *pb.OwnerProfile) error {
	p.Name, p.Timezone = strings.TrimSpace(p.GetName()), strings.TrimSpace(p.GetTimezone())
	err := text.Check(
		text.Rule{Key: "name", Code: "OWNER_NAME_INVALID", Value: p.GetName(), Min: 1, Max: 100, OneLine: true},
		text.Rule{Key: "profile", Code: "OWNER_PROFILE_INVALID", Value: p.GetProfile(), Max: 8000},
	)
	_, zoneErr := time.LoadLocation(p.GetTimezone())
	switch {
	case err != nil:
		return err
	case zoneErr != nil || p.GetTimezone() == "Local":
		return fault.Invalid("OWNER_TIMEZONE_INVALID", "timezone must be an IANA name such as Asia/Tokyo.")
	case !tidyProfileURL(&p.XUrl, "x.com", "twitter.com"):
		return fault.Invalid("OWNER_X_URL_INVALID", "xUrl must be empty, or a profile's address such as https://x.com/name.")
	case !tidyProfileURL(&p.GithubUrl, "github.com"):
		return fault.Invalid("OWNER_GITHUB_URL_INVALID",
			"githubUrl must be empty, or a profile's address such as https://github.com/name.")
	case len(p.GetLinks()) > maxLinks:
		return fault.Invalid("OWNER_LINKS_INVALID", "There are %d links; the limit is %d.", len(p.GetLinks()), maxLinks)
	}
	for _, link := range p.GetLinks() {
		link.Label = strings.TrimSpace(link.GetLabel())
		if err := text.Check(text.Rule{Key: "A link's label", Code: "OWNER_LINK_LABEL_INVALID", Value: link.GetLabel(), Min: 1, Max: 100}); err != nil {
			return err
		}
		if tidyURL(&link.Url) == nil {
			return fault.Invalid("OWNER_LINK_URL_INVALID",
				"The link %q needs an http or https address of at most %d characters, with no password.", link.GetLabel(), maxURLLength)
		}
	}
	return nil
}

func tidyProfileURL(address *string, hosts ...string) bool {
	if *address = strings.TrimSpace(*address); *address == "" {
		return true
	}
	parsed := tidyURL(address)
	return parsed != nil && parsed.Path != "/" && slices.Contains(hosts, strings.TrimPrefix(parsed.Hostname(), "www."))
}

// tidyURL normalises a web address in place, and gives nil for anything else.
func tidyURL(address *string) *url.URL {
	parsed, err := url.Parse(strings.TrimSpace(*address))
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") ||
		parsed.Hostname() == "" || parsed.User != nil || len(*address) > maxURLLength {
		return nil
	}
	parsed.Host = strings.ToLower(parsed.Host)
	if parsed.Path == "" {
		parsed.Path = "/"
	}
	*address = parsed.String()
	return parsed
}
