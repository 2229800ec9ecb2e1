package secret

import (
	"context"
	"io/fs"
	"os"
	"strings"

	"github.com/google/uuid"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/grant"
	"bellteam/deliverd/internal/notice"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// PutInPlace runs before any bot's code. It takes the secrets that lie among the shared tools as plain files out of
// other bots' reach. v0.1 and an import leave them so, and an editor may. Then it finishes moves that were cut off.
func (s Service) PutInPlace(ctx context.Context) error {
	tools := s.store().Tools()
	names, _ := fs.Glob(os.DirFS(string(tools)), "*/secrets/*") // Only a bad pattern fails.
	for _, name := range names {
		if info, err := os.Lstat(tools.Path(name)); err == nil && info.Mode().IsRegular() {
			s.report(ctx, name, s.adopt(ctx, name))
		}
	}
	stored, err := grant.AllSecrets(ctx, s.Cards.Log)
	for _, secret := range stored {
		if err := s.store().Settle(secret); err != nil {
			s.report(ctx, secret.LinkName(), err)
		}
	}
	return err
}

func (s Service) adopt(ctx context.Context, name string) error {
	toolID, id, _ := strings.Cut(name, "/secrets/")
	asked, err := card.GetOfKind(ctx, s.Cards.Log, id, pb.CardKind_CARD_KIND_SECRET)
	if fault.Is(err, "CARD_NOT_FOUND") && uuid.Validate(id) == nil {
		// The card has gone with its bot, so no bot reads the secret until the owner adds one.
		asked, err = &pb.Card{Id: id, ToolId: toolID, Proposal: &pb.Proposal{Title: toolID}}, nil
	}
	switch {
	case fault.Is(err, "CARD_NOT_FOUND"), err == nil && asked.GetToolId() != toolID:
		return nil // It is a file of the tool's own.
	case err != nil:
		return err
	}
	value, err := s.store().Tools().ReadFile(name)
	if err != nil {
		return err
	}
	return s.Cards.Log.Write(ctx, func(tx *changelog.Tx) error { return s.store().Save(ctx, tx, grant.SecretOf(asked), value) })
}

func (s Service) report(ctx context.Context, name string, err error) {
	if err != nil {
		err = fault.Conflict("SECRET_NOT_IN_PLACE",
			"The secret shared/tools/%s may be open to every bot, or to none: %v. Mend that, and restart the server.", name, err)
	}
	notice.Report(ctx, s.Cards.Log, "secret/"+name, err)
}
