package scripted

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.apps = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

// The model is fixed, because "auto" would add a request that routes each turn.
const geminiSettings = `{
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
  "model": {"name": "gemini-2.5-pro"},
  "privacy": {"usageStatisticsEnabled": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "telemetry": {"enabled": false}
}
`

// Env sets up a scratch home so that the pinned CLIs use this model, retry nothing and call nobody else.
// It returns their whole environment, with path as PATH. Home must be absolute.
func (m *Model) Env(home, path string) ([]string, error) {
	codexHome, geminiHome, tmp := filepath.Join(home, ".codex"), filepath.Join(home, ".gemini"), filepath.Join(home, "tmp")
	err := errors.Join(
		os.MkdirAll(tmp, 0o700),
		os.MkdirAll(codexHome, 0o700),
		os.WriteFile(filepath.Join(codexHome, "config.toml"), fmt.Appendf(nil, codexConfig, m.URL), 0o600),
		os.MkdirAll(geminiHome, 0o700),
		os.WriteFile(filepath.Join(geminiHome, "settings.json"), []byte(geminiSettings), 0o600),
	)
	if err != nil {
		return nil, fmt.Errorf("set up a home for the scripted model: %w", err)
	}
	return []string{
		"HOME=" + home,
		"TMPDIR=" + tmp,
		"PATH=" + path,

		"ANTHROPIC_BASE_URL=" + m.URL,
		"ANTHROPIC_API_KEY=scripted",
		"CLAUDE_CODE_MAX_RETRIES=0",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
		"DISABLE_ERROR_REPORTING=1",
		"DISABLE_TELEMETRY=1",

		"CODEX_HOME=" + codexHome,
		"SCRIPTED_API_KEY=scripted",

		"GOOGLE_GEMINI_BASE_URL=" + m.URL,
		"GEMINI_API_KEY=scripted",
	}, nil
}
