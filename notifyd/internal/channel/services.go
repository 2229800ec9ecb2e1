package channel

import (
	"html"
	"mime"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/discord"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/googlechat"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/lark"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/matrix"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/mattermost"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/rocketchat"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/signal"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/slack"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/teams"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/telegram"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/wecom"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/zulip"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/email/smtp"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/bark"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/gotify"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ifttt"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/join"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/pushbullet"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/pushover"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/sms/twilio"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/specialized/generic"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// services stands in for shoutrrr's router, which would link an MQTT client and the incident services into every daemon.
var services = map[string]func() types.Service{
	"bark":       func() types.Service { return new(bark.Service) },
	"discord":    func() types.Service { return new(discord.Service) },
	"generic":    func() types.Service { return new(generic.Service) },
	"googlechat": func() types.Service { return new(googlechat.Service) },
	"gotify":     func() types.Service { return new(gotify.Service) },
	"ifttt":      func() types.Service { return new(ifttt.Service) },
	"join":       func() types.Service { return new(join.Service) },
	"lark":       func() types.Service { return new(lark.Service) },
	"matrix":     func() types.Service { return new(matrix.Service) },
	"mattermost": func() types.Service { return new(mattermost.Service) },
	"ntfy":       func() types.Service { return new(ntfy.Service) },
	"pushbullet": func() types.Service { return new(pushbullet.Service) },
	"pushover":   func() types.Service { return new(pushover.Service) },
	"rocketchat": func() types.Service { return new(rocketchat.Service) },
	"signal":     func() types.Service { return new(signal.Service) },
	"slack":      func() types.Service { return new(slack.Service) },
	"smtp":       func() types.Service { return new(smtp.Service) },
	"teams":      func() types.Service { return new(teams.Service) },
	"telegram":   func() types.Service { return new(telegram.Service) },
	"twilio":     func() types.Service { return new(twilio.Service) },
	"wecom":      func() types.Service { return new(wecom.Service) },
	"zulip":      func() types.Service { return new(zulip.Service) },
}

// schemeOf gives "generic" for generic+https://… too.
func schemeOf(address string) string {
	scheme, _, _ := strings.Cut(address, "://")
	scheme, _, _ = strings.Cut(scheme, "+")
	return strings.ToLower(scheme)
}

// A notification is what a channel is told, as plain text. The link may be empty.
type notification struct{ title, body, link string }

// shapeFor gives the message and the parameters for one service. Most refuse a parameter that they do not know.
func (n notification) shapeFor(service types.Service) (string, types.Params) {
	message := strings.TrimSpace(n.body + "\n" + n.link)
	switch service := service.(type) {
	case *ntfy.Service:
		return n.body, types.Params{"title": n.title, "click": n.link}
	case *bark.Service:
		return n.body, types.Params{"title": n.title, "url": n.link}
	case *discord.Service:
		return message, types.Params{"title": n.title, "splitlines": "no"}
	case *slack.Service:
		// Slack reads <!channel> and <address|label> in any text.
		escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
		return escape(message), types.Params{"title": escape(n.title)}
	case *smtp.Service:
		if service.Config.UseHTML {
			message = html.EscapeString(message)
		}
		return message, types.Params{"title": mime.BEncoding.Encode("utf-8", n.title)}
	case *gotify.Service, *join.Service, *matrix.Service, *pushbullet.Service, *pushover.Service, *teams.Service:
		return message, types.Params{"title": n.title}
	case *generic.Service:
		if service.Config.Template != "" {
			return message, types.Params{"title": n.title}
		}
	}
	return n.title + "\n" + message, types.Params{}
}
