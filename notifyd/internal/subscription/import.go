package subscription

import (
	"context"

	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// Import keeps the original's transaction, and not what its verifier said of it: ours is asked anew.
func Import(ctx context.Context, im *importer.Import, log *changelog.Log) error {
	var saved struct {
		SignedTransaction string `json:"signedTransaction"`
	}
	if !im.ReadJSON("shared/subscription.json", &saved) || !IsTransaction(saved.SignedTransaction) {
		return nil
	}
	present := new(pb.Purchase)
	if err := storedPurchase.Read(ctx, log, present); err != nil || present.GetSignedTransaction() != "" {
		return err
	}
	im.Count("purchases")
	return storedPurchase.Write(ctx, log, &pb.Purchase{SignedTransaction: saved.SignedTransaction})
}
