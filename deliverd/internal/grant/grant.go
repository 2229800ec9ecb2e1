// Package grant keeps which secrets, and which colleagues' chats, each bot may read.
package grant

import (
	"context"
	"os"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// ChangeKind announces a change of grants, under the id of their bot.
const ChangeKind = pb.ChangeKind_CHANGE_KIND_BOTS

// ForgetBot removes the secrets and files that a bot was given, as it is deleted for good. The secrets that it asked for stay.
func ForgetBot(ctx context.Context, tx *changelog.Tx, root layout.Root, botID string) error {
	secrets := Secrets{Root: root}
	if err := secrets.forgetBot(ctx, tx, botID); err != nil {
		return err
	}
	return os.RemoveAll(root.Given(botID))
}
