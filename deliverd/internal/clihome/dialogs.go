package clihome

import (
	"errors"
	"path/filepath"
	"slices"
)

// keyTail is how many of an API key's last characters Claude Code keeps to know it again.
const keyTail = 20

// SkipClaudeDialogs records the answers to what Claude Code 2.1.358 asks as it starts in a terminal: its
// first-run screens, whether to trust the folder, whether to use the environment's API key (which may
// be empty), and its warning about running without prompts. None of these turns a prompt off.
func (h Home) SkipClaudeDialogs(dir, apiKey string) error {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	return errors.Join(
		h.editJSON(".claude.json", func(f *jsonFile) error {
			return errors.Join(
				f.set(true, "hasCompletedOnboarding"),
				f.set(true, "projects", dir, "hasTrustDialogAccepted"),
				f.approveKey(apiKey),
			)
		}),
		h.editJSON(".claude/settings.json", func(f *jsonFile) error {
			return f.set(true, "skipDangerousModePermissionPrompt")
		}),
	)
}

func (f *jsonFile) approveKey(apiKey string) error {
	var tail any = apiKey[max(0, len(apiKey)-keyTail):]
	approved, _ := f.get("/customApiKeyResponses/approved").([]any)
	if apiKey == "" || slices.Contains(approved, tail) {
		return nil
	}
	return f.set(append(approved, tail), "customApiKeyResponses", "approved")
}
