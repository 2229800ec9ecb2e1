package timeline

import (
	"context"

	"bellteam/internal/content/asset"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// DeleteFiles removes the images and files of a timeline that is going for good, unless another one has their message too.
func DeleteFiles(ctx context.Context, db sqlite.Querier, root layout.Root, botID string) error {
	own, err := sqlite.All(ctx, db, sqlite.Message[pb.Item], `SELECT item FROM items AS own
		WHERE bot_id = ? AND instr(item, CAST(? AS BLOB)) AND (SELECT count(*) FROM items WHERE id = own.id) = 1`, botID, asset.InEveryURL)
	if err != nil {
		return err
	}
	return asset.Delete(root, own...)
}
