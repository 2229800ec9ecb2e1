package deploy_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestTheImageHasTheCLIsThatAreTested(t *testing.T) {
	var clis struct{ Dependencies map[string]string }
	manifest, err := os.ReadFile("clis/package.json")
	if err == nil {
		err = json.Unmarshal(manifest, &clis)
	}
	dockerfile, readErr := os.ReadFile("Dockerfile")
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for argument, name := range map[string]string{"CLAUDE_CODE_VERSION": "@anthropic-ai/claude-code", "CODEX_VERSION": "@openai/codex"} {
		if want := "ARG " + argument + "=" + clis.Dependencies[name] + "\n"; !strings.Contains(string(dockerfile), want) {
			t.Errorf("the Dockerfile lacks %q", want)
		}
	}
}
