package reach

import (
	"context"
	"os"

	"bellteam/deliverd/internal/grant"
)

// given lists what a bot reads because it was handed it: its attachments, its secrets, and what the team remembers.
func (s Service) given(ctx context.Context, botID string) (paths []string, err error) {
	for _, folder := range []string{s.Root.Given(botID), s.Root.Path("shared", "memory"), s.Root.Path("shared", "rag")} {
		// Only a folder that is there at the launch comes within reach, with all that is put in it later.
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
		paths = append(paths, resolved(folder))
	}
	secrets, err := grant.SecretsOf(ctx, s.Log, botID)
	for _, secret := range secrets {
		if secret.AskedBy != botID {
			paths = append(paths, resolved(grant.Secrets{Root: s.Root}.File(secret)))
		}
	}
	return paths, err
}

// Resolve gives a path as a reach has it, without links. Its last parts need not exist.
func Resolve(path string) string { return resolved(path) }
