package clihome

import (
	"errors"
	"path/filepath"
	"slices"
)

// keyTail is how many of an API key's last characters Claude Code keeps to know it again.
const keyTail = 20

// SkipClaudeWarning turns off the warning of Claude Code 2.1.358 about running without prompts. It turns no prompt off.
func (h Home) SkipClaudeWarning() error {
	return h.editJSON(".claude/settings.json", func(f *jsonFile) error {
		return f.set(true, "skipDangerousModePermissionPrompt")
	})
}

// SkipClaudeDialogs records the answers to what else it asks as it starts in a terminal: its first-run screens,
// whether to trust the folder, and whether to use the environment's API key, which may be empty.
func (h Home) SkipClaudeDialogs(dir, apiKey string) error {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	return h.editJSON(".claude.json", func(f *jsonFile) error {
		return errors.Join(
			f.set(true, "hasCompletedOnboarding"),
			f.set(true, "projects", dir, "hasTrustDialogAccepted"),
			f.approveKey(apiKey),
		)
	})
}

func (f *jsonFile) approveKey(apiKey string) error {
	var tail any = apiKey[max(0, len(apiKey)-keyTail):]
	approved, _ := f.get("/customApiKeyResponses/approved").([]any)
	if apiKey == "" || slices.Contains(approved, tail) {
		return nil
	}
	return f.set(append(approved, tail), "customApiKeyResponses", "approved")
}
