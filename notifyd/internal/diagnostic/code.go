package diagnostic

// The codes that notifyd itself reports.
const (
	PushSendFailed  = "SERVER_PUSH_SEND_FAILED"
	PushUnavailable = "SERVER_PUSH_UNAVAILABLE"
)

// The severities.
const (
	fatal = "fatal"
	high  = "high"
	warn  = "warn"
	info  = "info"
)

var severities = []string{fatal, high, warn, info}

var modules = []string{
	"app", "session", "conversation", "events", "image", "bots", "rooms", "owner",
	"schedules", "settings", "queue", "server", "secrets", "notifications",
}

// A kind is what a code means.
type kind struct {
	code, severity, template string
	// rated is true where the app knows best how much it mattered.
	rated bool
	// module is set for the server's codes, which no client may report.
	module string
}

var kinds = []kind{
	{code: "IOS_CRASH", severity: fatal, template: "App crashed"},
	{code: "IOS_HANG", severity: high, template: "App hung"},
	{code: "IOS_NETWORK_TIMEOUT", severity: high, template: "Request timed out", rated: true},
	{code: "IOS_HTTP_5XX", severity: high, template: "App got a server error", rated: true},
	{code: "IOS_RESPONSE_INVALID", severity: high, template: "App could not read a response", rated: true},
	{code: "IOS_NETWORK_FAILURE", severity: warn, template: "Connection failed", rated: true},
	{code: "IOS_PUSH_FAILED", severity: warn, template: "App could not register for notifications", rated: true},

	{code: "SERVER_HTTP_500", severity: high, template: "Request failed inside the server", module: "server"},
	{code: "SERVER_SECRET_FAILED", severity: high, template: "Secret request failed inside the server", module: "secrets"},
	{code: PushSendFailed, severity: warn, template: "A push was not delivered", module: "notifications"},
	{code: PushUnavailable, severity: high, template: "Notifications are unavailable", module: "notifications"},
	{code: "SERVER_FEATURE_CONFIGURATION_FAILED", severity: high, template: "A feature is switched on but cannot work", module: "settings"},
	{code: "SERVER_CALL_CONFIGURATION_FAILED", severity: high, template: "The call bridge is switched on but cannot work", module: "settings"},
}

func kindOf(code string) (known kind, ok bool) {
	for _, known := range kinds {
		if known.code == code {
			return known, true
		}
	}
	return known, false
}
