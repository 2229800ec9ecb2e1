package history

import (
	"context"
	"slices"

	pb "bellteam/proto/bellteam/v1"
)

// EraseDeleted takes the memories and notes that are gone from the folder out of every commit.
func (s *Service) EraseDeleted(ctx context.Context, request *pb.EraseDeletedRequest) (*pb.EraseDeletedResponse, error) {
	response := new(pb.EraseDeletedResponse)
	// One that has begun is finished, also when its caller has gone.
	return response, s.use(context.WithoutCancel(ctx), request.GetBotId(), func(ctx context.Context, r *repository) error {
		if err := r.commitAll(ctx); err != nil {
			return err
		}
		held, err := r.EverHeld(ctx, memoryFolder, noteFolder)
		if err != nil {
			return err
		}
		deleted := slices.DeleteFunc(held, func(path string) bool {
			_, missing := r.folder.Lstat(path)
			return missing == nil || !isKept(path)
		})
		if len(deleted) > 0 {
			if err := r.Erase(ctx, deleted); err != nil {
				return err
			}
			response.Erased, r.committed = int32(len(deleted)), true
		}
		// Also with nothing to erase, since an earlier try may have been cut off before this.
		return r.DropUnreachable(ctx)
	})
}
